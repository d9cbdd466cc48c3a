#pragma once

#include <orrery/core/result.h>

#include <charconv>
#include <filesystem>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace orrery {

/// A program's flags. Each is bound to a variable, which keeps its value if the flag is absent and must last until
/// `parse`. `flag`, `option` and `number` abort on a name that has been added already.
class CommandLine {
public:
    /// Takes a flag's text, or says what was expected instead: the error's message completes "--name takes ...".
    using Parser = std::function<Result<>(const std::string& text)>;

    /// What `--help` says first.
    void describe(std::string description) { description_ = std::move(description); }

    /// `--name`, without a value.
    void flag(std::string name, std::string help, bool& target);

    /// `--name VALUE`. A name without dashes is an argument by position, which is required unless it is "[NAME]".
    void option(std::string name, std::string placeholder, std::string help, Parser parser);
    void option(std::string name, std::string placeholder, std::string help, std::string& target);
    void option(std::string name, std::string placeholder, std::string help, std::filesystem::path& target);

    /// `--name N`, into a number or an optional one. A value outside [lowest, highest] is wrong usage.
    template <class Target, class Number = typename decltype(std::optional(std::declval<Target>()))::value_type>
    void number(std::string name, std::string help, Target& target,
                std::type_identity_t<Number> lowest = std::numeric_limits<Number>::lowest(),
                std::type_identity_t<Number> highest = std::numeric_limits<Number>::max()) {
        option(std::move(name), "N", std::move(help), [=, &target](const std::string& text) -> Result<> {
            Number value{};
            const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
            if (error != std::errc() || end != text.data() + text.size() || !(value >= lowest && value <= highest)) {
                const std::string kind = std::is_integral_v<Number> ? "a whole number" : "a number";
                return Error{kind + " from " + to_text(lowest) + " to " + to_text(highest)};
            }
            target = value;
            return {};
        });
    }

    /// Returns nothing if the program should go on. Otherwise it has printed the help (0) or the mistake (2), and
    /// returns that exit status.
    std::optional<int> parse(int argc, const char* const* argv) const;

private:
    friend class App;

    /// The text of each flag that was given, by name. That of one without a value is empty.
    using Given = std::map<std::string, std::string>;

    struct Entry {
        std::string name;
        std::string placeholder;
        std::string help;
        Parser parser;
        bool* flag = nullptr;
    };

    template <class Number>
    static std::string to_text(Number number) {
        std::string text(32, ' ');
        text.resize(std::to_chars(text.data(), text.data() + text.size(), number).ptr - text.data());
        return text;
    }

    bool has(const std::string& name) const;
    void add(Entry entry);
    /// Adds those of `others` whose names are still free.
    void add_missing(const CommandLine& others);
    std::optional<int> parse(int argc, const char* const* argv, Given& given) const;
    /// Those of `given` that are this program's, as pairs of name and text.
    std::vector<std::string> words(const Given& given) const;
    /// Applies such pairs, and adds them to `given`, except those that it has and those that this program lacks.
    Result<> fill_in(const std::vector<std::string>& words, Given& given) const;

    std::string description_;
    std::vector<Entry> entries_;
};

} // namespace orrery
