#include "output.h"

#include "section.h"

#include <cstring>

namespace orrery::detail::binary {

void Output::text(std::string_view value) {
    number<std::uint64_t>(value.size());
    own_.append(value);
}

void Output::entities(const SharedArray<Entity>& values, const SharedArray<Entity>& table) {
    const bool same =
        values.size() == table.size() &&
        (values.data() == table.data() || std::memcmp(values.data(), table.data(), table.size() * sizeof(Entity)) == 0);
    flag(same);
    if (!same) array(values);
}

void Output::section(std::string_view name, FunctionRef<void()> write) {
    SectionHeader header;
    name.copy(header.name, sizeof header.name);
    const std::size_t place = own_.size();
    number(header);
    const std::size_t start = size();
    write();
    header.size = size() - start;
    std::memcpy(own_.data() + place, &header, sizeof header);
    align();
}

void Output::each_piece(FunctionRef<void(std::string_view)> visit) const {
    const std::string_view own = own_;
    std::size_t done = 0;
    for (const auto& [after, bytes] : borrowed_) {
        visit(own.substr(done, after - done));
        visit(bytes);
        done = after;
    }
    visit(own.substr(done));
}

void Output::borrow(std::string_view bytes) {
    if (bytes.empty()) return;
    borrowed_.push_back({own_.size(), bytes});
    borrowed_size_ += bytes.size();
}

void Output::align() {
    own_.append(padding_after(size()), '\0');
}

} // namespace orrery::detail::binary
