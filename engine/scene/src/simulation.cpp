#include <orrery/scene/simulation.h>

#include <orrery/assets/assets.h>
#include <orrery/platform/file.h>
#include <orrery/scene/detail/saving.h>
#include <orrery/scene/scene_files.h>
#include <orrery/serialize/detail/save_world.h>
#include <orrery/world/detail/state_parts.h>

namespace orrery {
namespace {

using Warnings = std::vector<std::string>;

struct StoredPluginState {
    std::string name;
    std::string base64; ///< In both forms, so that converting a file needs no knowledge of it.
};

/// A resource for the length of a save or a load, like the queued events.
struct StoredPluginStates {
    std::vector<StoredPluginState> states; ///< In order of name.
};

constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

std::string to_base64(std::string_view bytes) {
    std::string text;
    text.reserve(bytes.size() / 3 * 4 + 4);
    std::uint32_t bits = 0;
    unsigned count = 0;
    for (const char byte : bytes) {
        bits = bits << 8 | static_cast<unsigned char>(byte);
        for (count += 8; count >= 6; count -= 6) text += digits[bits >> (count - 6) & 63];
    }
    if (count > 0) text += digits[bits << (6 - count) & 63];
    return text.append((4 - text.size() % 4) % 4, '=');
}

std::optional<std::string> from_base64(std::string_view text) {
    if (text.size() % 4 != 0) return std::nullopt;
    for (int pad = 0; pad < 2 && text.ends_with('='); ++pad) text.remove_suffix(1);
    std::string bytes;
    std::uint32_t bits = 0;
    unsigned count = 0;
    for (const char letter : text) {
        const std::size_t digit = digits.find(letter);
        if (digit == std::string_view::npos) return std::nullopt;
        bits = bits << 6 | static_cast<std::uint32_t>(digit);
        if (count += 6; count >= 8) bytes += static_cast<char>(bits >> (count -= 8) & 0xFF);
    }
    return bytes;
}

void add_schemas(Schedule& schedule) {
    schedule.services().saved_events.add_schemas();
    Schemas& schemas = schedule.world().schemas();
    if (schemas.find<StoredPluginStates>()) return;
    schemas.add<StoredPluginState>("orrery.PluginState")
        .field(1, "name", &StoredPluginState::name)
        .field(2, "base64", &StoredPluginState::base64);
    schemas.add<StoredPluginStates>("orrery.PluginStates").field(1, "states", &StoredPluginStates::states);
}

/// Keeps the plugins' states in the world for as long as it lives.
class StatesInWorld {
public:
    explicit StatesInWorld(Schedule& schedule) : world_(schedule.world()) {
        StoredPluginStates stored;
        world_.emplace_resource<detail::Saving>();
        for (const PluginState& state : schedule.plugin_states()) {
            std::string bytes;
            state.store(world_, bytes);
            if (!bytes.empty()) stored.states.push_back({state.name, to_base64(bytes)});
        }
        afterwards_ = std::move(world_.resource<detail::Saving>().afterwards);
        world_.remove_resource<detail::Saving>();
        std::ranges::sort(stored.states, {}, &StoredPluginState::name);
        if (!stored.states.empty()) world_.set_resource(std::move(stored));
    }
    ~StatesInWorld() {
        world_.remove_resource<StoredPluginStates>();
        for (const std::function<void()>& undo : afterwards_) undo();
    }
    StatesInWorld(const StatesInWorld&) = delete;
    StatesInWorld& operator=(const StatesInWorld&) = delete;

private:
    World& world_;
    std::vector<std::function<void()>> afterwards_;
};

void restore_plugins(Schedule& schedule, const SceneFile& file, Warnings& warnings) {
    World& world = schedule.world();
    std::vector<StoredPluginState> stored;
    if (auto* const found = world.find_resource<StoredPluginStates>(); found && file.moment())
        stored = std::move(found->states);
    world.remove_resource<StoredPluginStates>();

    const auto warn = [&](const std::string& name, const std::string& cause) {
        warnings.push_back(file.path().string() + ": the state of \"" + name + "\" is dropped: " + cause);
    };
    for (const PluginState& state : schedule.plugin_states()) {
        const auto own = std::ranges::find(stored, state.name, &StoredPluginState::name);
        const std::optional<std::string> bytes = from_base64(own == stored.end() ? std::string_view() : own->base64);
        if (!bytes) warn(state.name, "it is not base64");
        if (const Result<> restored = state.restore(world, bytes ? *bytes : std::string_view()); !restored)
            warn(state.name, restored.error().message);
    }
    for (const StoredPluginState& state : stored) {
        if (std::ranges::count(schedule.plugin_states(), state.name, &PluginState::name) == 0)
            warn(state.name, "this program has no such plugin");
    }
}

} // namespace

void detail::add_save_schemas(Schedule& schedule) {
    add_schemas(schedule);
}

std::uint64_t state_hash(const World& world) {
    const Assets* const assets = world.find_resource<Assets>();
    return detail::hash_world(world, [&](std::uint64_t bits) { return assets ? assets->stable_id(bits) : bits; });
}

Result<SaveReport> encode_simulation(Schedule& schedule, const std::filesystem::path& path, std::string& bytes,
                                     const SaveOptions& options) {
    ORRERY_CHECK(!schedule.running(), "a system cannot save, since the tick is part done; save in on_frame");
    add_schemas(schedule);
    schedule.world().propagate(); // The plugins see the world that a load will show them.
    const StatesInWorld states(schedule);
    Result<SaveReport> saved = SaveReport{};
    const std::vector<TypeKey> unsaved_events = schedule.services().saved_events.while_stored([&] {
        const SavedMoment moment{schedule.ticks(), schedule.seed(), schedule.step()};
        saved = detail::encode_world(schedule.world(), path, bytes, {moment, options.compress});
    });
    if (saved) saved->left_out.insert(saved->left_out.end(), unsaved_events.begin(), unsaved_events.end());
    return saved;
}

Result<SaveReport> save_simulation(Schedule& schedule, const std::filesystem::path& path, const SaveOptions& options) {
    std::string bytes;
    Result<SaveReport> saved = encode_simulation(schedule, path, bytes, options);
    const Result<> written = saved ? write_file(path, bytes) : Result<>{};
    return written ? saved : written.error();
}

Result<SceneFile> read_simulation(Schedule& schedule, const std::filesystem::path& path) {
    add_schemas(schedule);
    return SceneFile::read(path, schedule.world().schemas());
}

Result<Warnings> load_simulation(Schedule& schedule, const std::filesystem::path& path) {
    const Result<SceneFile> file = read_simulation(schedule, path);
    return file ? load_simulation(schedule, *file) : file.error();
}

Result<Warnings> decode_simulation(Schedule& schedule, const std::filesystem::path& path, std::string bytes) {
    add_schemas(schedule);
    const Result<SceneFile> file = SceneFile::parse(path, std::move(bytes), schedule.world().schemas());
    return file ? load_simulation(schedule, *file) : file.error();
}

Result<Warnings> load_simulation(Schedule& schedule, const SceneFile& file) {
    ORRERY_CHECK(!schedule.running(), "a system cannot load, since the tick is part done; load in on_frame");
    add_schemas(schedule);
    World& world = schedule.world();
    Result<Warnings> warnings = Warnings{};
    if (file.moment()) {
        warnings = detail::restore_world(world, file);
        if (warnings) schedule.services().saved_events.restore(file.moment()->tick);
    } else {
        Result<AddedScene> added = switch_scene(world, file);
        warnings = added ? std::move(added->warnings) : Result<Warnings>(added.error());
    }
    if (!warnings) return warnings;
    const SavedMoment moment = file.moment().value_or(SavedMoment{schedule.ticks(), schedule.seed(), schedule.step()});
    schedule.resume(moment.tick, moment.step);
    schedule.set_seed(moment.seed);
    world.propagate();
    restore_plugins(schedule, file, *warnings);
    return warnings;
}

} // namespace orrery
