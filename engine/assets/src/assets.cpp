#include <orrery/assets/assets.h>

#include <orrery/core/hash.h>

#include <system_error>

namespace orrery {

Assets::Assets(const std::filesystem::path& root) {
    set_root(root);
}

void Assets::set_root(const std::filesystem::path& root) {
    // A root that cannot be resolved is kept as given: the first load from it says what is wrong.
    std::error_code error;
    std::filesystem::path resolved = std::filesystem::absolute(root.empty() ? "." : root, error);
    if (!error) resolved = std::filesystem::weakly_canonical(resolved, error);
    root_ = error ? root : resolved;
}

std::pair<std::string_view, std::string_view> Assets::split_part(std::string_view path) {
    const std::size_t mark = std::min(path.rfind('#'), path.size());
    const std::string_view part = path.substr(mark);
    const std::size_t slash = part.find_first_not_of("#abcdefghijklmnopqrstuvwxyz");
    const bool is_part = slash > 1 && slash < part.size() - 1 && part[slash] == '/' &&
                         part.find_first_not_of("0123456789", slash + 1) == std::string_view::npos;
    return is_part ? std::pair(path.substr(0, mark), part) : std::pair(path, std::string_view());
}

Assets::Source Assets::source(std::uint64_t handle_bits) const {
    const Entry* const entry = entries_.find(Key(handle_bits));
    if (!entry) return {};
    const auto [name, part] = split_part(*entry->name);
    const Entry* const whole = entries_.find(key_of(name));
    if (!whole || !whole->origin) return {*entry->name, {}, {}};
    return {std::string(name), whole->origin->file, std::string(part)};
}

Result<std::uint64_t> Assets::find(std::string_view name, TypeKey type) const {
    const Entry* const entry = entries_.find(key_of(name));
    const std::string quoted = '"' + std::string(name) + '"';
    if (!entry)
        return Error{"there is no asset named " + quoted + "; add it before the load, which runs no start-up system"};
    if (entry->type != type)
        return Error{quoted + " is a " + std::string(entry->type->name) + ", not a " + std::string(type->name)};
    return key_of(name).bits();
}

Assets::Key Assets::put(std::string name, TypeKey type, Owned value) {
    const Key earlier = key_of(name);
    if (Entry* entry = entries_.find(earlier); entry && entry->type == type) {
        entry->value = std::move(value);
        return earlier;
    }
    erase(earlier);

    const auto named = keys_.emplace(std::move(name), Key{}).first;
    try {
        named->second = entries_.insert({type, std::move(value), hash_name(named->first), &named->first, nullptr});
    } catch (...) {
        keys_.erase(named);
        throw;
    }
    return named->second;
}

Assets::Key Assets::key_of(std::string_view name) const {
    const auto named = keys_.find(name);
    return named == keys_.end() ? Key{} : named->second;
}

void Assets::erase(Key key) {
    const auto erase_alone = [this](Key erased) {
        const Entry* entry = entries_.find(erased);
        if (!entry) return;
        keys_.erase(keys_.find(*entry->name));
        entries_.erase(erased);
    };
    if (const Entry* entry = entries_.find(key); entry && entry->origin) {
        for (const Key part : entry->origin->parts) erase_alone(part);
    }
    erase_alone(key);
}

} // namespace orrery
