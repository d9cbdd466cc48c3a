#pragma once

#include <orrery/core/entity.h>
#include <orrery/core/function_ref.h>
#include <orrery/core/shared_array.h>

#include <string>
#include <string_view>

namespace orrery::detail::binary {

/// Lays out the contents of a file without copying its large arrays, so that its size is known before a byte of them
/// moves. `Input` has the same calls.
class Output {
public:
    template <class T>
    void number(T value) {
        static_assert(std::is_trivially_copyable_v<T>);
        own_.append(reinterpret_cast<const char*>(&value), sizeof value);
    }

    void flag(bool value) { number<std::uint8_t>(value); }
    void text(std::string_view value);

    /// Borrows the values until the last call of `each_piece`.
    template <class T>
    void array(const SharedArray<T>& values) {
        borrow(start_array<T>(values));
    }

    template <class T>
    void array(const std::vector<T>& values) {
        own_.append(start_array<T>(values));
    }

    /// Only a flag, if the values equal `table`.
    void entities(const SharedArray<Entity>& values, const SharedArray<Entity>& table);

    template <class T, class Each>
    void list(const std::vector<T>& items, Each each) {
        number<std::uint64_t>(items.size());
        for (const T& item : items) each(item);
    }

    template <class T, class Each>
    void list(const std::vector<T>& items, std::uint32_t /*limit*/, const char* /*what*/, Each each) {
        list(items, each);
    }

    /// A required section, whose body is what `write` adds.
    void section(std::string_view name, FunctionRef<void()> write);

    std::size_t size() const { return own_.size() + borrowed_size_; }

    /// Visits all bytes in order.
    void each_piece(FunctionRef<void(std::string_view)> visit) const;

private:
    struct Borrowed {
        std::size_t after; ///< This many of `own_` come first.
        std::string_view bytes;
    };

    template <class T>
    std::string_view start_array(std::span<const T> values) {
        static_assert(std::has_unique_object_representations_v<T>, "padding would make equal data differ");
        number<std::uint64_t>(values.size());
        align();
        return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
    }

    void borrow(std::string_view bytes);
    void align();

    std::string own_;
    std::vector<Borrowed> borrowed_;
    std::size_t borrowed_size_ = 0;
};

} // namespace orrery::detail::binary
