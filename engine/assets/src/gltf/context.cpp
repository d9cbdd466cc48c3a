#include "gltf/context.h"

#include "failure.h"
#include "gltf/uri.h"

namespace orrery::reading::gltf {

Result<std::string_view> Context::fetch(Json uri) {
    const std::string_view text = uri.text();
    if (is_data_uri(text)) {
        Result<std::string> data = decode_data_uri(text);
        if (!data) return data.error();
        return std::string_view(inline_data_.emplace_back(*std::move(data)));
    }
    if (const Result<> counted = ledger_.count_reference(); !counted) uri.fail(counted.error().message);
    const Result<std::filesystem::path> path = resolve_file_uri(text, ledger_.file().parent_path());
    Result<std::string_view> bytes = path ? ledger_.fetch(*path) : path.error();
    if (!bytes) return Error{quote(text) + ' ' + bytes.error().message};
    return bytes;
}

void Context::check_room(Json place, std::uint64_t count, std::size_t size) const {
    if (const Result<> room = ledger_.check_room(count, size); !room) place.fail(room.error().message);
}

void Context::spend(Json place, std::uint64_t count, std::size_t size) {
    if (const Result<> spent = ledger_.spend(count, size); !spent) place.fail(spent.error().message);
}

void Context::warn(Json place, const std::string& cause) {
    ledger_.warn(ledger_.keeps_warnings() ? place.place() : "", cause);
}

} // namespace orrery::reading::gltf
