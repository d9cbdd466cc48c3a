#include <orrery/app/command_line.h>

#include <CLI/CLI.hpp>

#include <iostream>

namespace orrery {

void CommandLine::flag(std::string name, bool& target, std::string help) {
    add({std::move(name), "", std::move(help), {}, &target});
}

void CommandLine::option(std::string name, std::string placeholder, std::string help, Parser parser) {
    add({std::move(name), std::move(placeholder), std::move(help), std::move(parser)});
}

void CommandLine::option(std::string name, std::string placeholder, std::string help, std::string& target) {
    option(std::move(name), std::move(placeholder), std::move(help), [&target](const std::string& text) -> Result<> {
        if (text.empty()) return Error{"a value"};
        target = text;
        return {};
    });
}

void CommandLine::add(Entry entry) {
    ORRERY_CHECK(std::ranges::count(entries_, entry.name, &Entry::name) == 0,
                 "the flag " + entry.name + " exists already; choose another name");
    entries_.push_back(std::move(entry));
}

std::optional<int> CommandLine::parse(int argc, const char* const* argv) const {
    const std::string program = argc > 0 ? std::filesystem::path(argv[0]).filename().string() : "app";
    CLI::App parser(description_, program);
    for (const Entry& entry : entries_) {
        if (entry.flag) {
            parser.add_flag(entry.name, *entry.flag, entry.help);
            continue;
        }
        const auto take = [&entry](const std::string& text) {
            if (const Result<> taken = entry.parser(text); !taken) {
                throw CLI::ValidationError(entry.name + " takes " + taken.error().message + ", not \"" + text + '"');
            }
        };
        const bool bracketed = entry.name.starts_with('[');
        parser
            .add_option_function<std::string>(bracketed ? entry.name.substr(1, entry.name.size() - 2) : entry.name,
                                              take, entry.help)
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
