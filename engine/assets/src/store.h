#pragma once

#include "load_job.h"

#include <orrery/assets/detail/pins.h>
#include <orrery/assets/detail/timeline.h>
#include <orrery/platform/detail/file_watcher.h>

namespace orrery::detail {

struct HoldCount {
    // Relaxed: the store reads it at a tick boundary, which follows all that the simulation did. A hold that another
    // thread drops at that very moment is noticed later, through the flag.
    std::atomic<std::uint32_t> holds = 0;
    /// The store's, raised when a count reaches zero. Its release pairs with the acquire in `unload_unused`, so that
    /// whoever sees the flag sees the count.
    std::shared_ptr<std::atomic<bool>> dropped;
};

/// How an attempt runs. Its dependencies inherit this.
struct Terms {
    /// By `AssetStore::clock`. Without it, the result arrives when it has finished.
    std::optional<std::uint64_t> due;
    /// The serial at which the first attempt of the tree began. Only failures from before then are tried again.
    std::uint64_t begun = 0;
    /// The caller finishes it at once, so it needs no I/O thread.
    bool blocking = false;
};

/// A load or reload, from its start until its result is visible.
struct Attempt {
    Terms terms;
    std::shared_ptr<LoadJob> job;
    bool silent = false;   ///< Nobody has had the handle, so there is no change to report.
    bool accepted = false; ///< The job is done, and its dependencies have been started.
    bool settling = false; ///< It is on `AssetStore::chain_`.
    unsigned restarts = 0;
    std::uint64_t polled = 0;     ///< The last clock at which it turned out unfinished.
    std::uint64_t held_until = 0; ///< A clock. It had not arrived by then, before a rewind.
    std::vector<std::uint64_t> dependencies;
};

/// What the store knows of an asset that has a file of its own. Other assets are named by the bits of their handles.
struct Origin {
    std::filesystem::path file;
    ModelLimits limits;
    std::uint64_t serial = 0; ///< Of its creation.
    LoadState state = LoadState::Absent;
    /// What callers are told instead, after a rewind and until the asset has gone through its later states again.
    std::optional<LoadState> seems;
    /// With a rewind window: the tick from which on nothing has used it.
    std::optional<std::uint64_t> unused_since;
    std::string error;
    std::uint64_t failed_at = 0; ///< A serial.
    bool named_by_save = false;  ///< It stands for whatever file its name leads to.
    bool refused = false;        ///< It stands for a request that cannot succeed, and does not own its name.
    bool kept = false;           ///< It stays until `remove`.
    bool held_only = false;      ///< No component names it.
    bool marked = false;
    std::shared_ptr<HoldCount> holds;
    std::unique_ptr<Attempt> attempt;
    std::vector<std::uint64_t> parts;
    std::vector<std::uint64_t> dependencies; ///< Of the version that serves.
    std::vector<std::uint64_t> wanted;       ///< Of the last attempt, if it failed. One that mends is worth another.

    std::vector<std::filesystem::path> files; ///< Sorted. Each is watched once on its behalf, while any is.
    FileWatcher::Moment read_at;
    std::vector<std::filesystem::path> triggers; ///< See `LoadJob::Order`.
    bool stale = false;
};

struct Entry {
    std::uint64_t bits;
    TypeKey type;
    std::string name;
    std::uint64_t stable_id;
    OwnedAsset value;
    std::uint32_t version = 0;
    Entry* whole = nullptr; ///< Itself if it has an origin, its model if it is a part, and null if it was added.
    std::unique_ptr<Origin> origin;
};

/// A change of an asset's state, or the report of one, which happens again after a rewind.
struct Happening {
    std::uint64_t tick;
    bool in_advance; ///< Else later in the tick, or after it.
    std::uint64_t whole;
    LoadState from = LoadState::Absent;
    LoadState to = LoadState::Absent;
    std::optional<AssetChanged> report; ///< In place of the two states.
};

Error wrong_type(const std::string& name, TypeKey actual, TypeKey wanted);

/// What is behind `Assets`.
class AssetStore {
public:
    AssetStore();
    ~AssetStore();

    // The table: assets.cpp

    /// Null if there is none.
    Entry* find(std::uint64_t bits) const;
    Entry* named(std::string_view name) const;
    Entry* whole_of(std::uint64_t bits) const;

    LoadState state(const Entry* entry) const;
    std::string error(const Entry& entry) const;
    Entry& create(std::string name, TypeKey type);
    void set_value(Entry& entry, OwnedAsset value);
    void erase(Entry& entry);
    std::shared_ptr<const AssetPins> pins();

    // Loading: load.cpp

    /// The entry for a request, with its load begun if it needs one.
    Result<Entry*> place(const Target& target, const Terms& terms, const ModelLimits& limits = {});
    /// A failed entry for a request that `place` would not take.
    Entry& refuse(const Target& target, const Error& reason);
    Result<std::uint64_t> load(const Target& target, const ModelLimits& limits, bool may_fail);
    Terms terms_of_request();
    void finish(Entry* whole);

    // Ticks: advance.cpp

    std::span<const AssetChanged> advance(std::uint64_t tick, Assets::FindUses find_uses);
    Result<> watch(bool on);
    void wait_for_io();
    void reject_reload(Entry& entry, const Error& reason);
    LoadProgress progress() const;
    LoadProgress progress(const Entry& entry) const;

    // Rewinding and replaying: timeline.cpp

    void set_rewind_window(std::uint32_t ticks);
    void rewind(std::uint64_t tick);
    /// Whether the entry has no value to show for now, whatever it holds.
    static bool hidden(const Entry& entry);
    /// Ends what a rewind has made an asset, and those that it needs, seem.
    void catch_up(Entry* whole);

    bool noting_steps = false;
    bool following_steps = false;
    std::vector<LoadStep> noted_steps;
    std::vector<LoadStep> dictated_steps;
    Result<> dictation_outcome;

    std::filesystem::path root;
    std::vector<AssetSlot> slots;
    std::map<std::string_view, Entry*> names;
    std::map<TypeKey, std::shared_ptr<const AssetLoader>> loaders;
    Arrival arrival = Arrival::after(1);
    std::uint32_t unload_period = 60;
    bool any_held_only = false; ///< Now or earlier.
    /// Counts ticks, and goes on counting when a restored world turns them back. Only `rewind` lowers it.
    std::uint64_t clock = 0;

private:
    using Paths = std::vector<std::filesystem::path>;

    Entry& occupy(std::uint64_t bits, std::string name, TypeKey type);
    void forget_pin(const Entry& entry);
    void give_origin(Entry& entry, const std::filesystem::path& file);
    void set_state(Entry& whole, LoadState state);
    Entry& add_part(Entry& whole, std::string name, TypeKey type);

    void begin(Entry& entry, const Terms& terms);
    void start_job(Entry& entry);
    void abandon(Origin& origin);
    bool settle(Entry& entry, bool wait);
    bool accept(Entry& entry);
    std::optional<Error> dependency_failure(const Entry& entry) const;
    Error cycle_error(const Entry& entry, std::span<const Entry* const> cycle) const;
    Result<> install(Entry& entry);
    Result<OwnedAsset> install_parts(Entry& entry, ModelContents contents);
    void conclude(Entry& entry, const Result<>& outcome);
    void report(const Entry& entry, AssetChanged::Kind kind);

    void forget_ended();
    void unload_unused(std::uint64_t tick, Assets::FindUses find_uses);
    bool mark_from(FunctionRef<bool(const Origin&)> is_root);
    void mark(std::uint64_t bits);
    void erase_unmarked(bool silent);
    void set_files(Origin& origin, Paths files);
    void notice_changes();
    void make_stale(Entry& entry);
    void start_reloads();
    void settle_in_flight();

    std::uint64_t now() const { return last_tick_.value_or(0); }
    void forget_past();
    void remember(const Happening& happening);
    void remember_reports();
    void show(Entry& whole, std::optional<LoadState> seems);
    void repeat(FunctionRef<bool(const Happening&)> is_due);
    void repeat_due();
    void ask_again(Entry& whole, const Terms& terms);
    void hasten(Entry* whole);
    void spare_recently_used(std::uint64_t tick);
    void note_step(const Entry& entry, LoadStep::Kind kind);
    void take_dictated_steps();

    HandleTable handles_;
    std::vector<std::unique_ptr<Entry>> entries_;                   ///< By slot.
    std::map<std::uint64_t, Entry*> wholes_;                        ///< By `Origin::serial`.
    std::vector<std::shared_ptr<const AssetPins::Page>> pin_pages_; ///< Null where out of date, like `pins_`.
    std::shared_ptr<const AssetPins> pins_;
    std::uint64_t serial_ = 0;
    std::optional<std::uint64_t> last_tick_;

    std::vector<std::uint64_t> in_flight_; ///< In order of beginning. Some may have ended.
    std::vector<const Entry*> chain_;      ///< Those being settled, each for the one before.
    std::size_t loading_ = 0;
    std::size_t loaded_ = 0; ///< Since none was loading.
    std::vector<AssetChanged> unreported_;
    std::vector<AssetChanged> reported_;

    std::shared_ptr<std::atomic<bool>> dropped_ = std::make_shared<std::atomic<bool>>(false);
    bool maybe_unused_ = false;
    std::vector<const Origin*> to_mark_;
    std::size_t unmarked_ = 0;

    std::uint32_t rewind_window_ = 0;
    std::vector<Happening> past_;   ///< Oldest first, as far back as the window.
    std::vector<Happening> future_; ///< What a rewind has undone; in order for each asset.
    bool advancing_ = false;
    bool any_unused_ = false; ///< Whether an origin may have an `unused_since`.

    std::unique_ptr<FileWatcher> watcher_;
    Result<> watch_outcome_;
    std::vector<std::uint64_t> stale_;

    IoThreads threads_; ///< Last, so that they are joined before anything else goes.
};

} // namespace orrery::detail
