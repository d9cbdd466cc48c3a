#pragma once

#include "section.h"

#include <orrery/core/entity.h>
#include <orrery/core/result.h>
#include <orrery/core/shared_array.h>

#include <cstring>
#include <string_view>

namespace orrery::detail::binary {

/// The error for bytes that no writer makes.
inline Error damaged(const std::string& cause) {
    return {"is damaged: " + cause};
}

/// Takes apart what `Output` laid out. After a fault it has no bytes left and finds only empty values, so just the end
/// needs a check. It never allocates for a count, only for items that it has found.
class Input {
public:
    /// `bytes` start at a multiple of `alignment`, and `place` names them in errors.
    Input(const SharedArray<char>& bytes, std::string place)
        : owner_(std::make_shared<const SharedArray<char>>(bytes)),
          bytes_(bytes.data(), bytes.size()),
          place_(std::move(place)) {}

    template <class T>
    void number(T& value) {
        static_assert(std::is_trivially_copyable_v<T>);
        const std::span<const char> found = take<char>(sizeof value);
        if (!found.empty()) std::memcpy(&value, found.data(), sizeof value);
    }

    void flag(bool& value) {
        std::uint8_t byte = 0;
        number(byte);
        if (byte > 1) fail(damaged(place_ + ": a flag is neither 0 nor 1"));
        value = byte == 1;
    }

    void text(std::string& value) {
        const std::span<const char> found = take<char>(count());
        value.assign(found.begin(), found.end());
    }

    template <class T>
    void array(SharedArray<T>& values) {
        values = {owner_, take_array<T>()};
    }

    template <class T>
    void array(std::vector<T>& values) {
        const std::span<const T> found = take_array<T>();
        values.assign(found.begin(), found.end());
    }

    void entities(SharedArray<Entity>& values, const SharedArray<Entity>& table) {
        bool same = false;
        flag(same);
        if (same) {
            values = table;
        } else {
            array(values);
        }
    }

    /// `each` takes at least one byte.
    template <class T, class Each>
    void list(std::vector<T>& items, Each each) {
        fill(items, count(), each);
    }

    template <class T, class Each>
    void list(std::vector<T>& items, std::uint32_t limit, const char* what, Each each) {
        const std::uint64_t size = count();
        if (size > limit && size <= left()) {
            fail({"has " + std::to_string(size) + ' ' + what + ", and the limit is " + std::to_string(limit)});
        }
        fill(items, size, each);
    }

    /// Returns the body.
    SharedArray<char> section(SectionHeader& header) {
        number(header);
        SharedArray<char> body(owner_, take<char>(header.size));
        align();
        return body;
    }

    std::size_t left() const { return bytes_.size() - used_; }

    /// The first fault, which bytes that are left over are too.
    Result<> finish() {
        if (left() > 0) fail(damaged(place_ + ": " + std::to_string(left()) + " bytes are left over"));
        return outcome_;
    }

private:
    template <class T>
    std::span<const T> take(std::uint64_t size) {
        if (size > left() / sizeof(T)) {
            fail(damaged(place_ + ": an item reaches past the end"));
            return {};
        }
        return {reinterpret_cast<const T*>(bytes_.data() + std::exchange(used_, used_ + size * sizeof(T))), size};
    }

    template <class T>
    std::span<const T> take_array() {
        static_assert(std::has_unique_object_representations_v<T> && alignof(T) <= alignment);
        const std::uint64_t size = count();
        align();
        return take<T>(size);
    }

    template <class T, class Each>
    void fill(std::vector<T>& items, std::uint64_t size, Each each) {
        while (items.size() < size && outcome_) each(items.emplace_back());
    }

    std::uint64_t count() {
        std::uint64_t value = 0;
        number(value);
        return value;
    }

    void align() {
        for (const char byte : take<char>(padding_after(used_))) {
            if (byte != 0) fail(damaged(place_ + ": padding is not zero"));
        }
    }

    void fail(Error error) {
        if (outcome_) outcome_ = std::move(error);
        bytes_ = {};
        used_ = 0;
    }

    std::shared_ptr<const void> owner_;
    std::string_view bytes_;
    std::size_t used_ = 0;
    std::string place_;
    Result<> outcome_;
};

} // namespace orrery::detail::binary
