#pragma once

#include <orrery/core/assert.h>

#include <concepts>
#include <exception>
#include <optional>
#include <string>
#include <utility>

namespace orrery {

/// Why something failed, for a person to read: the file, the place and the cause, as far as they apply.
struct Error {
    std::string message;
};

namespace detail {
/// An exception as the cause in an `Error`.
std::string describe_exception(const std::exception_ptr& exception);
} // namespace detail

/// A value or an `Error`. Test it before use: taking the value of a failure aborts with its message.
template <class T = void>
class [[nodiscard]] Result {
public:
    template <class U = T>
        requires std::convertible_to<U, T>
    Result(U&& value) : value_(std::forward<U>(value)) {}
    Result(Error error) : error_(std::move(error)) {}

    explicit operator bool() const { return value_.has_value(); }

    T& operator*() & { return check(), *value_; }
    const T& operator*() const& { return check(), *value_; }
    T operator*() && { return check(), std::move(*value_); }
    T* operator->() { return &**this; }
    const T* operator->() const { return &**this; }

    /// The failure. Its message is empty on success.
    const Error& error() const { return error_; }

private:
    void check() const { ORRERY_CHECK(value_, "test a Result before taking its value; it holds: " + error_.message); }

    std::optional<T> value_;
    Error error_;
};

/// Success, written `return {};`, or an `Error`.
template <>
class [[nodiscard]] Result<void> {
public:
    Result() = default;
    Result(Error error) : error_(std::move(error)), failed_(true) {}

    explicit operator bool() const { return !failed_; }

    /// The failure. Its message is empty on success.
    const Error& error() const { return error_; }

private:
    Error error_;
    bool failed_ = false;
};

} // namespace orrery
