#pragma once

#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace orrery::fuzz {

/// A promise of the engine that an input has broken.
struct Finding : std::logic_error {
    using std::logic_error::logic_error;
};

/// A reader, and what a program does next with what it has read. An input is made of parts: see parts.h.
class Target {
public:
    virtual ~Target() = default;

    /// Inputs that are accepted, and that between them use most of the format.
    virtual std::vector<std::string> seeds() = 0;

    /// Whether the input was accepted. Throws a `Finding`.
    virtual bool run(std::string_view input) = 0;
};

/// Null for an unknown name. The target keeps its files in `folder`, which it creates.
std::unique_ptr<Target> make_target(std::string_view name, const std::filesystem::path& folder);

/// Replaces a file, without the flush that makes `write_file` durable and slow.
void put_file(const std::filesystem::path& path, std::string_view bytes);

} // namespace orrery::fuzz
