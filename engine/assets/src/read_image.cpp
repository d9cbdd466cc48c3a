#include "read_image.h"

#include "images/decode.h"
#include "ledger.h"

#include <orrery/platform/file.h>

namespace orrery {

Result<Image> reading::decode_image(std::string_view bytes, AdmitImage admit) {
    if (bytes.empty()) return Error{"is empty"};
    if (bytes.starts_with("version https://git-lfs")) {
        return Error{"is a Git LFS pointer, not a picture; fetch the picture with `git lfs pull`"};
    }
    const bool png = bytes.starts_with("\x89PNG");
    if (!png && !bytes.starts_with("\xFF\xD8\xFF")) return Error{"is neither PNG nor JPEG, the formats that are read"};
#if ORRERY_WITH_IMAGES
    return png ? decode_png(bytes, admit) : decode_jpeg(bytes, admit);
#else
    if (const Result<bool> wanted = admit(0, 0); wanted && !*wanted) return Image{};
    return Error{"cannot be decoded by this build; configure Orrery with -DORRERY_WITH_IMAGES=ON"};
#endif
}

Result<Image> detail::read_image(const std::filesystem::path& file, const ModelLimits& limits) {
    const Result<std::string> bytes = read_file(file, limits.file_bytes);
    if (!bytes) return bytes.error();
    Result<Image> image = reading::Ledger(file, bytes->size(), limits).decode(*bytes);
    if (!image) return Error{file.string() + ": " + image.error().message};
    image->name = file.stem().string();
    return image;
}

} // namespace orrery
