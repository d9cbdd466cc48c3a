// The scene as bytes: a header, Orrery's part, Jolt's, and the suspended sleepers if there are any.

#include "scene.h"

#include <orrery/core/hash.h>

#include <Jolt/Physics/StateRecorder.h>

#include <cstring>

namespace orrery::detail {
namespace {

struct Header {
    /// Raise it with any change to what is stored, or to how a body is made from its spec.
    std::uint64_t format = 1;
    std::uint64_t jolt = [] {
        using JPH::uint64;
        return JPH_VERSION_ID;
    }();
    std::uint64_t checksum = 0;
};

std::uint64_t checksum(std::string_view bytes) {
    Hasher hasher;
    hasher.add(bytes);
    return hasher.digest();
}

class Stream final : public JPH::StateRecorder {
public:
    explicit Stream(std::string& out) : out_(&out) {}
    explicit Stream(std::string_view in) : in_(in) {}

    void WriteBytes(const void* data, std::size_t size) override { out_->append(static_cast<const char*>(data), size); }

    void ReadBytes(void* data, std::size_t size) override {
        if (size == 0) return;
        failed_ = failed_ || size > in_.size();
        if (failed_) return std::memset(data, 0, size), void();
        std::memcpy(data, in_.data(), size);
        in_.remove_prefix(size);
    }

    bool IsEOF() const override { return failed_; }
    bool IsFailed() const override { return failed_; }
    bool used_up() const { return !failed_ && in_.empty(); }

    void write_count(std::size_t count) { Write(static_cast<std::uint32_t>(count)); }

    /// 0, and a failure, if the rest cannot hold so many.
    std::uint32_t read_count(std::size_t element_size) {
        std::uint32_t count = 0;
        Read(count);
        failed_ = failed_ || count > in_.size() / element_size;
        return failed_ ? 0 : count;
    }

    template <class T>
    void write_all(const std::vector<T>& values) {
        write_count(values.size());
        if (!values.empty()) WriteBytes(values.data(), values.size() * sizeof(T));
    }

    template <class T>
    void read_all(std::vector<T>& values) {
        values.resize(read_count(sizeof(T)));
        ReadBytes(values.data(), values.size() * sizeof(T));
    }

private:
    std::string* out_ = nullptr;
    std::string_view in_;
    bool failed_ = false;
};

void write_pairs(Stream& stream, const PairSet& set) {
    stream.write_count(set.pairs.size());
    for (const auto& [first, second] : set.pairs) stream.Write(first), stream.Write(second);
}

void read_pairs(Stream& stream, PairSet& set) {
    set.pairs.clear();
    for (std::uint32_t left = stream.read_count(2 * sizeof(Entity)); left > 0; --left) {
        EntityPair pair;
        stream.Read(pair.first);
        stream.Read(pair.second);
        set.pairs.insert(set.pairs.end(), pair);
    }
}

void write_sleepers(Stream& stream, const PhysicsScene& scene) {
    if (scene.sleepers.empty()) return;
    stream.write_count(scene.sleepers.size());
    for (const auto& [entity, sleeper] : scene.sleepers) stream.Write(entity), stream.Write(sleeper);
}

void read_sleepers(Stream& stream, PhysicsScene& scene) {
    scene.sleepers.clear();
    if (stream.used_up()) return;
    for (std::uint32_t left = stream.read_count(sizeof(Entity) + sizeof(Sleeper)); left > 0; --left) {
        Entity entity;
        stream.Read(entity);
        stream.Read(scene.sleepers.try_emplace(scene.sleepers.end(), entity)->second);
    }
}

/// Assets are not rewound. A body whose mesh is no longer as it was stands in until the next step makes it anew.
ShapeRef restored_shape(PhysicsScene& scene, const Assets& assets, BodySlot& slot) {
    for (PartSpec& part : slot.parts) {
        if (uses_mesh(part.shape) && scene.meshes.find(assets, part).digest != part.digest) part.digest = 0;
    }
    const ShapeRef shape = body_shape(slot.parts, scene.meshes, assets);
    return shape ? shape : empty_shape();
}

Result<> read_slots(Stream& stream, PhysicsScene& scene, const Assets& assets) {
    const std::uint32_t count = stream.read_count(sizeof(Entity));
    if (count > scene.options.max_bodies) return Error{"it needs a higher PhysicsOptions::max_bodies"};
    if (count > scene.slots.size()) scene.slots.resize(count);
    BodySlot stored;
    for (std::size_t index = 0; index < scene.slots.size(); ++index) {
        stored.entity = {};
        if (index < count) stream.Read(stored.entity);
        if (stored.entity) {
            stream.Read(stored.spec);
            stream.Read(stored.pose);
            stream.Read(stored.reached);
            stream.read_all(stored.parts);
        }
        if (stream.IsFailed()) return Error{"it is cut short"};
        BodySlot& slot = scene.slots[index];
        const bool same = slot.entity == stored.entity && slot.spec == stored.spec && slot.parts == stored.parts;
        if (slot.body && !same) scene.release(slot);
        if (!stored.entity) continue;
        slot.entity = stored.entity;
        slot.spec = stored.spec;
        slot.pose = stored.pose;
        slot.reached = stored.reached;
        if (!slot.body) slot.parts = stored.parts;
    }
    scene.slots.resize(count);
    // Only now, since an entity may have changed slots.
    for (BodySlot& slot : scene.slots) {
        if (slot.entity && !slot.body) scene.create(slot, *restored_shape(scene, assets, slot));
    }
    scene.flush();
    stream.read_all(scene.free_slots);
    return {};
}

} // namespace

void store_scene(const PhysicsScene& scene, std::string& bytes) {
    const std::size_t start = bytes.size();
    Header header;
    Stream stream(bytes);
    stream.Write(header);
    stream.Write(scene.settings);
    stream.write_count(scene.slots.size());
    for (const BodySlot& slot : scene.slots) {
        stream.Write(slot.entity);
        if (!slot.entity) continue;
        stream.Write(slot.spec);
        stream.Write(slot.pose);
        stream.Write(slot.reached);
        stream.write_all(slot.parts);
    }
    stream.write_all(scene.free_slots);
    stream.write_all(scene.remade);
    write_pairs(stream, scene.touching);
    write_pairs(stream, scene.visitors);
    scene.jolt->system().SaveState(stream);
    write_sleepers(stream, scene);
    header.checksum = checksum(std::string_view(bytes).substr(start + sizeof header));
    std::memcpy(bytes.data() + start, &header, sizeof header);
}

Result<> restore_scene(PhysicsScene& scene, const Assets& assets, std::string_view bytes) {
    Stream stream(bytes);
    Header header;
    stream.Read(header);
    if (stream.IsFailed()) return Error{"it is cut short"};
    if (header.format != Header{}.format) return Error{"it is from another version of Orrery"};
    if (header.jolt != Header{}.jolt) return Error{"it is from another version or build of Jolt"};
    if (header.checksum != checksum(bytes.substr(sizeof header))) return Error{"its checksum is wrong"};

    PhysicsSettings settings;
    stream.Read(settings);
    scene.apply(settings);
    if (Result<> read = read_slots(stream, scene, assets); !read) return read;
    stream.read_all(scene.remade);
    read_pairs(stream, scene.touching);
    read_pairs(stream, scene.visitors);
    scene.visiting.pairs.clear();
    for (const auto& [trigger, visitor] : scene.visitors.pairs) scene.visiting.pairs.emplace(visitor, trigger);
    const bool taken = !stream.IsFailed() && scene.jolt->system().RestoreState(stream);
    if (taken) read_sleepers(stream, scene);
    if (!taken || !stream.used_up())
        return Error{"Jolt refuses it; it may need a higher PhysicsOptions::max_pairs or max_contacts"};
    return {};
}

} // namespace orrery::detail
