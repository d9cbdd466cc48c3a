#include <orrery/app/command_line.h>

#include <CLI/CLI.hpp>

#include <iostream>

namespace orrery {
namespace {

Result<> take(const std::string& name, const CommandLine::Parser& parser, const std::string& text) {
    const Result<> taken = parser(text);
    return taken ? taken : Error{name + " takes " + taken.error().message + ", not \"" + text + '"'};
}

template <class Target>
CommandLine::Parser text_into(Target& target) {
    return [&target](const std::string& text) -> Result<> {
        if (text.empty()) return Error{"a value"};
        target = text;
        return {};
    };
}

} // namespace

void CommandLine::flag(std::string name, std::string help, bool& target) {
    add({std::move(name), "", std::move(help), {}, &target});
}

void CommandLine::option(std::string name, std::string placeholder, std::string help, Parser parser) {
    add({std::move(name), std::move(placeholder), std::move(help), std::move(parser)});
}

void CommandLine::option(std::string name, std::string placeholder, std::string help, std::string& target) {
    option(std::move(name), std::move(placeholder), std::move(help), text_into(target));
}

void CommandLine::option(std::string name, std::string placeholder, std::string help, std::filesystem::path& target) {
    option(std::move(name), std::move(placeholder), std::move(help), text_into(target));
}

bool CommandLine::has(const std::string& name) const {
    return std::ranges::count(entries_, name, &Entry::name) > 0;
}

void CommandLine::add(Entry entry) {
    ORRERY_CHECK(!has(entry.name), "the flag " + entry.name + " exists already; choose another name");
    entries_.push_back(std::move(entry));
}

void CommandLine::add_missing(const CommandLine& others) {
    for (const Entry& entry : others.entries_) {
        if (!has(entry.name)) entries_.push_back(entry);
    }
}

std::vector<std::string> CommandLine::words(const Given& given) const {
    std::vector<std::string> words;
    for (const auto& [name, text] : given) {
        if (has(name)) words.insert(words.end(), {name, text});
    }
    return words;
}

Result<> CommandLine::fill_in(const std::vector<std::string>& words, Given& given) const {
    for (std::size_t at = 0; at + 1 < words.size(); at += 2) {
        const auto entry = std::ranges::find(entries_, words[at], &Entry::name);
        if (entry == entries_.end() || !given.emplace(words[at], words[at + 1]).second) continue;
        if (entry->flag) {
            *entry->flag = true;
        } else if (Result<> taken = take(entry->name, entry->parser, words[at + 1]); !taken) {
            return taken;
        }
    }
    return {};
}

std::optional<int> CommandLine::parse(int argc, const char* const* argv) const {
    Given given;
    return parse(argc, argv, given);
}

std::optional<int> CommandLine::parse(int argc, const char* const* argv, Given& given) const {
    const std::string program = argc > 0 ? std::filesystem::path(argv[0]).filename().string() : "app";
    CLI::App parser(description_, program);
    for (const Entry& entry : entries_) {
        if (entry.flag) {
            const auto set = [&](std::int64_t count) {
                *entry.flag = count > 0;
                if (count > 0) given[entry.name] = {};
            };
            parser.add_flag_function(entry.name, set, entry.help);
            continue;
        }
        const auto set = [&](const std::string& text) {
            if (const Result<> taken = take(entry.name, entry.parser, text); !taken)
                throw CLI::ValidationError(taken.error().message);
            given[entry.name] = text;
        };
        const bool bracketed = entry.name.starts_with('[');
        parser
            .add_option_function<std::string>(bracketed ? entry.name.substr(1, entry.name.size() - 2) : entry.name, set,
                                              entry.help)
            ->type_name(entry.placeholder)
            ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast)
            ->required(!bracketed && !entry.name.starts_with('-'));
    }
    try {
        if (argc > 0) parser.parse(argc, argv);
    } catch (const CLI::Success&) {
        std::cout << parser.help();
        return 0;
    } catch (const CLI::ParseError& error) {
        std::cerr << program << ": " << error.what() << "\nSee " << program << " --help.\n";
        return 2;
    }
    return std::nullopt;
}

} // namespace orrery
