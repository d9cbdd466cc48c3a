#include "compression.h"

#include "input.h"

#include <zstd.h>

#include <algorithm>
#include <cstdlib>
#include <tuple>

namespace orrery::detail::binary {
namespace {

/// Named, so that a change of the library's default does not change files.
constexpr int level = 3;
/// The decoder allocates the window that a frame asks for.
constexpr int largest_window_log = 23;

struct Release {
    void operator()(ZSTD_CCtx* context) const { ZSTD_freeCCtx(context); }
    void operator()(ZSTD_DCtx* context) const { ZSTD_freeDCtx(context); }
    void operator()(void* block) const { std::free(block); }
};

template <class T>
std::unique_ptr<T, Release> own(T* allocated) {
    if (!allocated) throw std::bad_alloc();
    return std::unique_ptr<T, Release>(allocated);
}

/// Unlike a vector, `realloc` neither fills a large block nor copies it.
void resize(std::unique_ptr<void, Release>& block, std::size_t size) {
    std::unique_ptr<void, Release> resized = own(std::realloc(block.get(), size));
    block.swap(resized);
    std::ignore = resized.release();
}

} // namespace

Result<> append_compressed(const Output& contents, std::string& out) {
    const auto context = own(ZSTD_createCCtx());
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, level);
    std::size_t status = ZSTD_CCtx_setPledgedSrcSize(context.get(), contents.size());

    std::string buffer(std::min(ZSTD_CStreamOutSize(), ZSTD_compressBound(contents.size())), '\0');
    const auto feed = [&](std::string_view bytes, ZSTD_EndDirective directive) {
        ZSTD_inBuffer input{bytes.data(), bytes.size(), 0};
        while (!ZSTD_isError(status)) {
            ZSTD_outBuffer output{buffer.data(), buffer.size(), 0};
            status = ZSTD_compressStream2(context.get(), &output, &input, directive);
            out.append(buffer, 0, output.pos);
            if (directive == ZSTD_e_end ? status == 0 : input.pos == input.size) break;
        }
    };
    contents.each_piece([&](std::string_view bytes) { feed(bytes, ZSTD_e_continue); });
    feed({}, ZSTD_e_end);
    if (ZSTD_isError(status)) return Error{std::string("cannot be compressed: ") + ZSTD_getErrorName(status)};
    return {};
}

Result<SharedArray<char>> decompress(std::string_view frame, std::size_t size) {
    const auto context = own(ZSTD_createDCtx());
    ZSTD_DCtx_setParameter(context.get(), ZSTD_d_windowLogMax, largest_window_log);

    constexpr std::size_t usual_ratio = 8;
    std::unique_ptr<void, Release> block;
    ZSTD_inBuffer input{frame.data(), frame.size(), 0};
    ZSTD_outBuffer output{};
    for (std::size_t status = 1; status != 0;) {
        if (output.pos == output.size && output.size < size) {
            output.size = std::min(size, std::max(output.size * 2, (frame.size() + 1) * usual_ratio));
            resize(block, output.size);
            output.dst = block.get();
        }
        const std::size_t before = input.pos + output.pos;
        status = ZSTD_decompressStream(context.get(), &output, &input);
        if (ZSTD_isError(status))
            return damaged(std::string("it cannot be decompressed: ") + ZSTD_getErrorName(status));
        if (status != 0 && input.pos + output.pos == before)
            return damaged("its zstd frame does not end where it should");
    }
    if (input.pos != input.size || output.pos != size) return damaged("its zstd frame ends too early");
    const std::span contents(static_cast<const char*>(output.dst), size);
    return SharedArray<char>(std::shared_ptr<const void>(std::move(block)), contents);
}

} // namespace orrery::detail::binary
