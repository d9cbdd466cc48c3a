#include "workshop.h"

#include <orrery/core/random.h>
#include <orrery/world/accessor.h>

namespace orrery {
namespace listed {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

struct Stage {
    int wait = 2;
    int serial = 0;   // Read-only.
    int cache = 0;    // Transient.
    std::string note; // Not in the schema.

    friend bool operator==(const Stage&, const Stage&) = default;
};

struct Tour {
    std::vector<Stage> stages;
    std::vector<std::vector<Stage>> detours;
    std::vector<int> fixed;
};

class ListEdits : public ::testing::Test {
protected:
    ListEdits() {
        Schemas& schemas = world.schemas();
        schemas.add<Stage>("Stage")
            .field(1, "wait", &Stage::wait, {.min = 0})
            .field(2, "serial", &Stage::serial, {.read_only = true})
            .field(3, "cache", &Stage::cache, {.transient = true});
        schemas.add<Tour>("Tour")
            .field(1, "stages", &Tour::stages)
            .field(2, "detours", &Tour::detours)
            .field(3, "fixed", &Tour::fixed, {.read_only = true});
        entity = world.spawn();
        EXPECT_TRUE(edits.add(entity, "Tour"));
        world.edit<Tour>(entity)->stages = start;
        edits.clear();
    }

    const std::vector<Stage>& stages() const { return world.get<Tour>(entity)->stages; }
    ListPath list() const { return {entity, "Tour", "stages"}; }

    const std::vector<Stage> start{
        {1, 1, 1, "a note too long to lie within its string"}, {2, 2, 2, "b"}, {3, 3, 3, "c"}};
    testing::TemporaryFolder folder;
    fixtures::Workshop shop{folder};
    World& world = shop.world;
    Edits& edits = shop.edits;
    Entity entity;
};

TEST_F(ListEdits, FollowAPlainVectorThereAndBack) {
    RandomStream random(3);
    std::vector<std::vector<Stage>> states{start};
    for (int round = 0; round < 200; ++round) {
        std::vector<Stage> model = states.back();
        const auto size = static_cast<std::uint32_t>(model.size());
        const std::size_t from = random.below(size), to = random.below(size);
        const auto at = [&](std::size_t index) { return model.begin() + static_cast<std::ptrdiff_t>(index); };
        const Stage chosen = model[from];
        if (const auto kind = random.below(4); kind == 0) {
            FieldRecord fresh;
            fresh[1] = round;
            ASSERT_OK(edits.insert_element(list(), to + 1, fresh));
            model.insert(at(to + 1), Stage{.wait = round});
        } else if (kind == 1) {
            ASSERT_OK(edits.duplicate_element(list(), from));
            model.insert(at(from), chosen);
        } else if (from == to) {
            ASSERT_OK(edits.move_element(list(), from, to));
            continue;
        } else {
            ASSERT_OK(kind == 2 ? edits.remove_element(list(), from) : edits.move_element(list(), from, to));
            model.erase(at(from));
            if (kind == 3) model.insert(at(to), chosen);
        }
        ASSERT_EQ(stages(), model);
        states.push_back(std::move(model));
    }
    for (std::size_t index = states.size() - 1; index > 0; --index) {
        ASSERT_OK(edits.undo());
        ASSERT_EQ(stages(), states[index - 1]);
    }
    EXPECT_FALSE(edits.undo_label());
    while (edits.redo()) continue;
    EXPECT_EQ(stages(), states.back());
}

TEST_F(ListEdits, ReachListsOfListsInResources) {
    world.emplace_resource<Tour>().detours = std::vector<std::vector<Stage>>{start, {}};
    int heard = 0;
    const WriteObserver observer(world, [&](const FieldWrite& write) { heard += write.before != write.after ? 1 : 0; });
    ASSERT_OK(edits.duplicate_element({{}, "Tour", "detours"}, 0));
    ASSERT_OK(edits.move_element({{}, "Tour", "detours"}, 2, 0));
    ASSERT_OK(edits.remove_element({{}, "Tour", "detours[1]"}, 0));
    EXPECT_THAT(world.resource<Tour>().detours,
                ElementsAre(std::vector<Stage>{}, std::vector{start[1], start[2]}, start));
    EXPECT_EQ(heard, 3);
    EXPECT_THAT(shop.saved(), HasSubstr("detours"));
}

TEST_F(ListEdits, WritesAroundOneAreNotMerged) {
    Transaction all(edits, "Several");
    ASSERT_OK(edits.set(entity, "Tour", "stages[0].wait", 7));
    ASSERT_OK(edits.remove_element(list(), 0));
    ASSERT_OK(edits.set(entity, "Tour", "stages[0].wait", 8));
    all.cancel();
    EXPECT_EQ(stages(), start);
}

TEST_F(ListEdits, RefusalsNameTheCauseAndChangeNothing) {
    FieldRecord negative;
    negative[1] = -1;
    EXPECT_THAT(edits.insert_element(list(), 0, negative).error().message, HasSubstr("stages[0].wait: -1 is not in"));
    EXPECT_THAT(edits.insert_element(list(), 4, FieldRecord{}).error().message, HasSubstr("it has 3 elements"));
    EXPECT_THAT(edits.move_element(list(), 0, 3).error().message, HasSubstr("it has 3 elements"));
    EXPECT_THAT(edits.duplicate_element(list(), 3).error().message, HasSubstr("it has 3 elements"));
    EXPECT_THAT(edits.insert_element({entity, "Tour", "fixed"}, 0, 1).error().message, HasSubstr("read-only"));
    EXPECT_THAT(edits.remove_element({entity, "Tour", "stages[0]"}, 0).error().message, HasSubstr("no list"));
    EXPECT_EQ(stages(), start);
    EXPECT_FALSE(edits.undo_label());

    ASSERT_OK(edits.duplicate_element(list(), 2));
    world.edit<Tour>(entity)->stages.pop_back();
    EXPECT_THAT(edits.undo().error().message, HasSubstr("its length has changed from 4 to 3"));
    EXPECT_EQ(stages(), start);
}

} // namespace
} // namespace listed
} // namespace orrery
