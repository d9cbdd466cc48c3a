// The table of assets, and the public face of the store.

#include "read_image.h"
#include "store.h"

#include <orrery/assets/detail/asset_access.h>
#include <orrery/core/hash.h>

#include <system_error>

namespace orrery {

namespace fs = std::filesystem;

namespace detail {
namespace {

bool is_drawn(TypeKey type) {
    return type == type_key<Mesh> || type == type_key<Material> || type == type_key<Image> || type == type_key<Skin>;
}

} // namespace

AssetStore::AssetStore() {
    loaders[type_key<Image>] = std::make_shared<const AssetLoader>([](LoadContext& context) -> Result<OwnedAsset> {
        Result<Image> image = read_image(context.path(), {});
        if (!image) return image.error();
        return own_asset(*std::move(image));
    });
}

AssetStore::~AssetStore() {
    // Latest first, so that a thread whose job is cancelled finds no other to begin.
    for (; !in_flight_.empty(); in_flight_.pop_back()) {
        if (const Entry* const entry = find(in_flight_.back()); entry && entry->origin) abandon(*entry->origin);
    }
}

Entry* AssetStore::find(std::uint64_t bits) const {
    const std::uint32_t index = Handle<void>(bits).index();
    return index < slots.size() && slots[index].bits == bits ? entries_[index].get() : nullptr;
}

Entry* AssetStore::named(std::string_view name) const {
    const auto found = names.find(name);
    return found == names.end() ? nullptr : found->second;
}

Entry* AssetStore::whole_of(std::uint64_t bits) const {
    const Entry* const entry = find(bits);
    return entry ? entry->whole : nullptr;
}

LoadState AssetStore::state(const Entry* entry) const {
    if (!entry) return LoadState::Absent;
    if (hidden(*entry)) return *entry->whole->origin->seems;
    if (entry->value) return LoadState::Ready;
    return entry->whole->origin->state == LoadState::Loading ? LoadState::Loading : LoadState::Failed;
}

std::string AssetStore::error(const Entry& entry) const {
    if (!entry.whole || entry.whole->origin->seems == LoadState::Loading) return {};
    const Origin& origin = *entry.whole->origin;
    if (entry.value || origin.state != LoadState::Ready) return origin.error;
    return origin.file.string() + ": has no " + entry.name.substr(entry.whole->name.size() + 1);
}

Entry& AssetStore::occupy(std::uint64_t bits, std::string name, TypeKey type) {
    const std::uint32_t index = Handle<void>(bits).index();
    if (index >= slots.size()) {
        entries_.resize(index + 1);
        slots.resize(index + 1);
    }
    const std::uint64_t stable_id = hash_name(name);
    entries_[index] = std::make_unique<Entry>(Entry{bits, type, std::move(name), stable_id});
    slots[index] = {bits, type};
    return *entries_[index];
}

Entry& AssetStore::create(std::string name, TypeKey type) {
    const std::uint64_t bits = handles_.claim(name, type);
    try {
        Entry& entry = occupy(bits, std::move(name), type);
        names.emplace(entry.name, &entry);
        return entry;
    } catch (...) {
        if (find(bits)) slots[Handle<void>(bits).index()] = {};
        handles_.release(bits);
        throw;
    }
}

Entry& AssetStore::refuse(const Target& target, const Error& reason) {
    // No file has a null character in its name, so this handle is not that of whatever owns the name.
    const std::uint64_t bits = handles_.claim(target.name + target.part + '\0', target.type);
    if (find(bits)) {
        handles_.release(bits);
    } else {
        give_origin(occupy(bits, target.name + target.part, target.type), target.file);
    }
    Origin& origin = *find(bits)->origin;
    origin.refused = true;
    origin.state = LoadState::Failed;
    origin.error = reason.message;
    return *find(bits);
}

void AssetStore::give_origin(Entry& entry, const fs::path& file) {
    // Now, so that marking never allocates.
    if (to_mark_.capacity() <= wholes_.size()) to_mark_.reserve(2 * wholes_.size() + 1);
    entry.origin = std::make_unique<Origin>(Origin{.file = file, .serial = ++serial_});
    entry.whole = &entry;
    entry.origin->holds = std::make_shared<HoldCount>();
    entry.origin->holds->dropped = dropped_;
    wholes_.emplace(serial_, &entry);
    maybe_unused_ = true;
}

void AssetStore::set_value(Entry& entry, OwnedAsset value) {
    if (entry.value && value) ++entry.version;
    slots[Handle<void>(entry.bits).index()].value = hidden(entry) ? nullptr : value.get();
    entry.value = std::move(value);
    forget_pin(entry);
}

void AssetStore::forget_pin(const Entry& entry) {
    if (!is_drawn(entry.type)) return;
    const std::size_t page = Handle<void>(entry.bits).index() / AssetPins::page_size;
    if (page < pin_pages_.size()) pin_pages_[page].reset();
    pins_.reset();
}

std::shared_ptr<const AssetPins> AssetStore::pins() {
    if (pins_) return pins_;
    constexpr std::size_t page_size = AssetPins::page_size;
    pin_pages_.resize((slots.size() + page_size - 1) / page_size);
    for (std::size_t page = 0; page < pin_pages_.size(); ++page) {
        if (pin_pages_[page]) continue;
        const auto made = std::make_shared<AssetPins::Page>();
        for (std::size_t index = page * page_size; index < std::min(slots.size(), (page + 1) * page_size); ++index) {
            const AssetSlot& slot = slots[index];
            if (slot.value && is_drawn(slot.type))
                (*made)[index % page_size] = {slot.bits, slot.type, entries_[index]->value};
        }
        pin_pages_[page] = made;
    }
    return pins_ = std::make_shared<const AssetPins>(AssetPins{pin_pages_});
}

void AssetStore::erase(Entry& entry) {
    if (Origin* const origin = entry.origin.get()) {
        abandon(*origin);
        set_state(entry, LoadState::Absent);
        set_files(*origin, {});
        for (const std::uint64_t part : std::exchange(origin->parts, {})) erase(*find(part));
        wholes_.erase(origin->serial);
        maybe_unused_ = true;
    } else if (entry.whole) {
        std::erase(entry.whole->origin->parts, entry.bits);
    }
    if (named(entry.name) == &entry) names.erase(entry.name);
    const std::uint32_t index = Handle<void>(entry.bits).index();
    if (entry.value) forget_pin(entry);
    handles_.release(entry.bits);
    slots[index] = {};
    entries_[index].reset();
}

} // namespace detail

using detail::Entry;

AnyAssetHold::AnyAssetHold(std::uint64_t bits, std::shared_ptr<detail::HoldCount> count)
    : bits_(bits), count_(std::move(count)) {
    if (count_) count_->holds.fetch_add(1, std::memory_order_relaxed);
}

AnyAssetHold::~AnyAssetHold() {
    if (count_ && count_->holds.fetch_sub(1, std::memory_order_relaxed) == 1)
        count_->dropped->store(true, std::memory_order_release);
}

Assets::Assets(const fs::path& root) : store_(std::make_unique<detail::AssetStore>()), slots_(&store_->slots) {
    set_root(root);
}

Assets::~Assets() = default;
Assets::Assets(Assets&& other) noexcept = default;
Assets& Assets::operator=(Assets&& other) noexcept = default;

void Assets::set_root(const fs::path& root) {
    // A root that cannot be resolved is kept as given: the first load from it says what is wrong.
    std::error_code error;
    fs::path resolved = fs::absolute(root.empty() ? "." : root, error);
    if (!error) resolved = fs::weakly_canonical(resolved, error);
    store_->root = error ? root : resolved;
}

const fs::path& Assets::root() const {
    return store_->root;
}

void Assets::set_loader(TypeKey type, detail::AssetLoader loader) {
    store_->loaders[type] = std::make_shared<const detail::AssetLoader>(std::move(loader));
}

Result<Handle<Model>> Assets::load_model(const fs::path& path, const ModelLimits& limits) {
    const Result<std::uint64_t> bits = store_->load(detail::target_of(root(), path, type_key<Model>), limits, false);
    if (!bits) return bits.error();
    return Handle<Model>(*bits);
}

Result<std::uint64_t> Assets::load(const fs::path& path, TypeKey type) {
    return detail::AssetAccess::load(*this, path, type);
}

std::uint64_t Assets::add(std::string name, TypeKey type, detail::OwnedAsset value) {
    Entry* entry = store_->named(name);
    if (entry) store_->catch_up(entry->whole);
    if (entry && (entry->type != type || !entry->value)) store_->erase(*std::exchange(entry, nullptr));
    if (!entry) entry = &store_->create(std::move(name), type);
    if (entry->whole) entry->whole->origin->kept = true;
    store_->set_value(*entry, std::move(value));
    return entry->bits;
}

void Assets::remove(std::uint64_t handle_bits) {
    store_->erase(*store_->find(handle_bits));
}

AnyAssetHold Assets::request(const fs::path& path, TypeKey type) {
    const detail::Target target = detail::target_of(root(), path, type);
    const Result<Entry*> placed = store_->place(target, store_->terms_of_request());
    return hold(placed ? (*placed)->bits : store_->refuse(target, placed.error()).bits);
}

AnyAssetHold Assets::hold(std::uint64_t handle_bits) const {
    const Entry* const entry = store_->find(handle_bits);
    if (!entry) return {};
    return {handle_bits, entry->whole ? entry->whole->origin->holds : nullptr};
}

void Assets::set_arrival(Arrival arrival) {
    ORRERY_CHECK(arrival.delay != 0U,
                 "an asset arrives one tick after its request at the earliest; use load() for now");
    store_->arrival = arrival;
}

void Assets::set_unload_period(std::uint32_t ticks) {
    ORRERY_CHECK(ticks > 0, "the unload period is at least one tick");
    store_->unload_period = ticks;
}

Result<> Assets::watch(bool on) {
    return store_->watch(on);
}

std::span<const AssetChanged> Assets::advance(std::uint64_t tick) {
    return advance(tick, [](FunctionRef<void(std::uint64_t)>) {});
}

std::span<const AssetChanged> Assets::advance(std::uint64_t tick, FindUses find_uses) {
    return store_->advance(tick, find_uses);
}

void Assets::wait_for_io() {
    store_->wait_for_io();
}

std::size_t Assets::size() const {
    return store_->names.size();
}

std::uint64_t Assets::bits_of(std::string_view name) const {
    const Entry* const entry = store_->named(name);
    return entry ? entry->bits : Handle<void>{}.bits();
}

void Assets::each_ready(TypeKey type, FunctionRef<void(std::uint64_t)> visit) const {
    for (const auto& [name, entry] : store_->names) {
        if (entry->type == type && store_->state(entry) == LoadState::Ready) visit(entry->bits);
    }
}

std::uint64_t Assets::stable_id(std::uint64_t handle_bits) const {
    const Entry* const entry = store_->find(handle_bits);
    return entry ? entry->stable_id : 0;
}

std::string_view Assets::name(std::uint64_t handle_bits) const {
    const Entry* const entry = store_->find(handle_bits);
    return entry ? entry->name : std::string_view();
}

LoadState Assets::state(std::uint64_t handle_bits) const {
    return store_->state(store_->find(handle_bits));
}

std::string Assets::error(std::uint64_t handle_bits) const {
    const Entry* const entry = store_->find(handle_bits);
    return entry ? store_->error(*entry) : std::string();
}

std::uint32_t Assets::version(std::uint64_t handle_bits) const {
    const Entry* const entry = store_->find(handle_bits);
    return entry ? entry->version : 0;
}

LoadProgress Assets::progress() const {
    return store_->progress();
}

LoadProgress Assets::progress(std::uint64_t handle_bits) const {
    const Entry* const entry = store_->find(handle_bits);
    return entry ? store_->progress(*entry) : LoadProgress{};
}

} // namespace orrery
