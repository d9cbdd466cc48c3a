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
