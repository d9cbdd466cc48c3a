#include "changes.h"
#include "workshop.h"

#include <orrery/assets/shapes.h>
#include <orrery/core/random.h>
#include <orrery/rollback/checkpoint.h>
#include <orrery/scene/detail/for_editing.h>
#include <orrery/scene/scene_files.h>
#include <orrery/scene/simulation.h>
#include <orrery/serialize/detail/encode.h>
#include <orrery/world/watch.h>

namespace orrery {
namespace {

using namespace fixtures;

constexpr std::string_view transform = "orrery.Transform";

constexpr auto types = std::to_array<std::string_view>({transform, "Health", "Links", "orrery.Name"});

class EditsTest : public ::testing::Test {
public:
    testing::TemporaryFolder folder;
    Workshop shop{folder};
    World& world = shop.world;
    Edits& edits = shop.edits;
};

/// Makes edits of every kind, also ones that are refused.
class RandomEditor {
public:
    RandomEditor(Workshop& shop, std::uint64_t seed)
        : world_(shop.world), edits_(shop.edits), random_(seed), door_(*load_prefab(world_, "door.scene.json")) {}

    Result<> edit() {
        const Entity entity = any();
        const std::string_view type = types[random_.below(types.size())];
        const auto done = [](const Result<Entity>& made) { return made ? Result<>{} : made.error(); };
        switch (random_.below(20)) {
        case 0: return edits_.set(entity, "Health", "points", random_.below(120));
        case 1: return edits_.set(entity, transform, "position.y", random_.between(-9, 9));
        case 2: return edits_.set(entity, transform, "scale[0]", random_.below(4));
        case 3: return edits_.set(entity, "Links", "many", AnyValue::List(random_.below(3), any()));
        case 4: return edits_.set(entity, "Links", random_.chance(0.5F) ? "many[1]" : "one", any());
        case 5: return edits_.set_resource("Wind", "speed", random_.below(9));
        case 6: return edits_.add(entity, type);
        case 7: return edits_.remove(entity, type);
        case 8: return done(edits_.create("新的", slot()));
        case 9: return world_.entity_count() < 60 ? done(edits_.duplicate(entity)) : edits_.destroy(entity);
        case 10: return done(edits_.place(door_, Transform::at(1, 2, 3), slot()));
        case 11:
        case 12:
        case 13:
            return edits_.reparent(entity, slot(), random_.chance(0.5F) ? KeepTransform::World : KeepTransform::Local);
        case 14: return edits_.set_active(entity, random_.chance(0.5F));
        case 15: return edits_.rename(entity, std::to_string(random_.below(9)));
        case 16: return edits_.destroy(entity);
        case 17: return transaction();
        default: return revert(entity);
        }
    }

    int reverts = 0;

private:
    Entity any() {
        const std::span<const Entity> all = world_.entities();
        return all.empty() ? Entity{} : all[random_.below(static_cast<std::uint32_t>(all.size()))];
    }

    HierarchySlot slot() {
        const Entity near = any();
        if (random_.chance(0.5F)) return {world_.parent(near), near};
        return {random_.chance(0.8F) ? near : Entity{}};
    }

    Result<> transaction() {
        Transaction several(edits_, "Several");
        for (std::uint32_t count = random_.below(9); count > 0; --count) std::ignore = edit();
        if (random_.chance(0.3F)) return Error{"given up"};
        several.commit();
        return {};
    }

    Result<> revert(Entity entity) {
        const auto* const part = world_.get<PrefabPart>(entity);
        const Entity instance = part ? part->instance : entity;
        const Result<std::vector<PrefabOverride>> found = prefab_overrides(world_, instance);
        Result<> reverted =
            !found || found->empty() || random_.chance(0.2F)
                ? edits_.revert_all(instance)
                : edits_.revert(instance, (*found)[random_.below(static_cast<std::uint32_t>(found->size()))]);
        reverts += reverted && !found->empty() ? 1 : 0;
        return reverted;
    }

    World& world_;
    Edits& edits_;
    RandomStream random_;
    Handle<Prefab> door_;
};

/// What a save would write, without the wait for the disk.
std::string text_of(Workshop& shop) {
    const std::vector<Entity> roots = shop.edits.roots();
    detail::memory_of_files(shop.world).roots[shop.world.current_scene()] = roots;
    SaveReport saved;
    std::string bytes;
    const auto data = detail::capture_scene(shop.world, shop.world.current_scene(), shop.document.path(), saved);
    EXPECT_TRUE(succeeds(detail::encode(*data, shop.document.path(), {}, bytes)));
    return bytes;
}

TEST(RandomEdits, AreUndoneToTheFirstSavedBytesAndRedoneToTheLast) {
    int reverts = 0;
    const auto first_seed = static_cast<std::uint64_t>(GTEST_FLAG_GET(random_seed)) * 8; // 0 unless it is given.
    for (std::uint64_t seed = first_seed; seed < first_seed + 8; ++seed) {
        SCOPED_TRACE(seed);
        const testing::TemporaryFolder folder;
        Workshop shop(folder);
        Edits& edits = shop.edits;
        const auto files = [&] { return std::array{shop.saved("level.scene.bin"), shop.saved()}; };
        const auto first = files();

        // Every state on the way must come back too, whether by undoing, redoing or an edit that fails.
        std::map<std::uint64_t, std::string> texts{{edits.version(), text_of(shop)}};
        RandomEditor editor(shop, seed);
        RandomStream random(~seed);
        for (int count = 0; count < 120; ++count) {
            const std::uint64_t version = edits.version();
            const Result<> edited = editor.edit();
            if (!edited) ASSERT_EQ(edits.version(), version) << edited.error().message;
            const std::string text = text_of(shop);
            ASSERT_EQ(texts.emplace(edits.version(), text).first->second, text) << count;
            while (random.chance(0.15F) && edits.undo_label()) ASSERT_OK(edits.undo());
            while (random.chance(0.5F) && edits.redo_label()) ASSERT_OK(edits.redo());
            if (random.chance(0.05F)) {
                ASSERT_OK(shop.document.play());
                for (int other = 0; other < 8; ++other) std::ignore = editor.edit(), shop.tick();
                ASSERT_OK(shop.document.stop());
            }
        }
        while (edits.redo_label()) ASSERT_OK(edits.redo());
        const auto last = files();
        ASSERT_NE(last, first);

        while (const std::optional<std::string> label = edits.undo_label()) {
            ASSERT_OK(edits.undo());
            ASSERT_EQ(text_of(shop), texts.at(edits.version())) << *label;
        }
        ASSERT_EQ(files(), first);
        while (edits.redo_label()) ASSERT_OK(edits.redo());
        ASSERT_EQ(files(), last);

        shop.world.propagate();
        for (const Entity entity : shop.world.entities()) {
            const auto* const matrix = shop.world.get<WorldTransform>(entity);
            const Affine wanted = shop.world.compute_world_transform(entity);
            if (matrix) EXPECT_NEAR(matrix->rows[1].w, wanted.rows[1].w, 1e-3 * (1 + std::abs(wanted.rows[1].w)));
        }
        reverts += editor.reverts;
    }
    EXPECT_GT(reverts, 10);
}

TEST_F(EditsTest, ReferencesIntoADeletedSubtreeResolveAfterUndoRedoUndo) {
    const Entity ship = shop["ship"], mast = shop["mast"], flag = shop["flag"], handle = shop["gate/handle"];
    ASSERT_OK(shop.set_points("mast", 3));
    ASSERT_OK(shop.set_points("gate/panel", 4));
    const std::string binary = shop.saved("level.scene.bin"), text = shop.saved();
    EXPECT_THAT(text, AllOf(HasSubstr("Cloth"), HasSubstr("gate/hinge")));

    ASSERT_OK(edits.destroy(ship));
    EXPECT_FALSE(world.alive(mast));
    EXPECT_THAT(shop.saved(), Not(HasSubstr("gate")));
    ASSERT_OK(edits.undo());
    ASSERT_OK(edits.redo());
    ASSERT_OK(edits.undo());

    EXPECT_EQ(shop.saved(), text);
    EXPECT_EQ(shop.saved("level.scene.bin"), binary);
    const Links& links = *world.get<Links>(shop["guard"]);
    EXPECT_EQ(world.get<Health>(links.one)->points, 3);
    EXPECT_THAT(links.many, ElementsAre(shop["ship"], handle));
    EXPECT_EQ(world.resolve(links.soft), flag);
    EXPECT_FALSE(world.active(flag));
}

TEST_F(EditsTest, ComponentsWithoutASchemaComeBackEvenIfTheyCannotBeCopied) {
    struct Owner {
        std::unique_ptr<int> value;
        Entity other;
    };
    world.add(shop["flag"], Owner{std::make_unique<int>(7), shop["mast"]}, Bounds{});
    Watch<const Owner, Added<Owner>> added(world);
    ASSERT_OK(edits.set_active(shop["flag"], true));
    (void)added.poll();
    ASSERT_OK(edits.destroy(shop["mast"]));
    ASSERT_OK(edits.undo());
    std::vector<int> seen;
    added.poll().each([&](const Owner& owner) { seen.push_back(world.alive(owner.other) ? *owner.value : 0); });
    EXPECT_THAT(seen, ElementsAre(7));
    EXPECT_TRUE(world.has<WorldBounds>(shop["flag"]));
}

TEST(Edits, AHandleNamesNothingElseWhileItsEntityIsDeletedOrAfter) {
    for (const std::uint32_t last_generation : {0U, 2U, Entity::last_generation}) {
        World world({.last_generation = last_generation});
        Edits edits(world, 3);
        RandomStream random(last_generation);
        std::set<Entity> given;
        std::uint32_t slots = 0;
        for (int count = 0; count < 2000; ++count) {
            const Entity entity = random.chance(0.5F) ? world.spawn() : *edits.create("");
            ASSERT_TRUE(given.insert(entity).second);
            slots = std::max(slots, entity.index() + 1);
            ASSERT_OK(edits.destroy(entity));
            if (random.chance(0.5F)) continue;
            const Entity other = world.spawn();
            ASSERT_TRUE(given.insert(other).second);
            ASSERT_OK(edits.undo());
            ASSERT_TRUE(world.destroy(entity) && world.destroy(other));
            ASSERT_EQ(world.entity_count(), 0U);
        }
        if (last_generation == Entity::last_generation) EXPECT_LE(slots, 6U) << "forgotten steps free their slots";
    }
}

TEST_F(EditsTest, ADragIsOneStepThatDoesNotGrow) {
    const Entity ship = shop["ship"];
    int writes = 0;
    const WriteObserver observer(world, [&](const FieldWrite&) { ++writes; });
    Transaction drag(edits, "Move");
    for (int frame = 1; frame <= 100; ++frame) {
        Transaction both(edits, "Frame");
        ASSERT_OK(edits.set(ship, transform, "position.x", 10 + frame));
        ASSERT_OK(edits.set(shop["bow"], transform, "position.x", frame));
        both.commit();
        shop.tick();
    }
    EXPECT_THAT(edits.undo().error().message, HasSubstr("\"Move\" is under way"));
    drag.commit();
    EXPECT_EQ(edits.undo_label(), "Move");

    writes = 0;
    ASSERT_OK(edits.undo());
    EXPECT_EQ(writes, 2);
    EXPECT_EQ(world.get<Transform>(ship)->position.x, 10);
    EXPECT_EQ(edits.undo().error().message, "there is nothing to undo");
    ASSERT_OK(edits.redo());
    EXPECT_EQ(world.get<Transform>(ship)->position.x, 110);
}

TEST_F(EditsTest, MergingKeepsTheElementThatAnotherWriteIsUndoneIn) {
    const Entity guard = shop["guard"];
    Transaction typing(edits, "Type");
    ASSERT_OK(edits.set(guard, "Health", "shield", AnyValue::list({1, 2})));
    ASSERT_OK(edits.set(guard, "Health", "shield.y", 3));
    ASSERT_OK(edits.set(guard, "Health", "shield", AnyValue()));
    ASSERT_OK(edits.set(guard, "Health", "points", 1));
    typing.commit();
    ASSERT_OK(edits.undo());
    EXPECT_EQ(shop.points("guard"), 80);
    ASSERT_OK(edits.redo());
    EXPECT_FALSE(world.get<Health>(guard)->shield);
}

TEST_F(EditsTest, AnInnerTransactionIsTakenBackAloneAndAnOuterOneWhole) {
    const std::string before = shop.saved();
    {
        const Transaction outer(edits, "Outer");
        ASSERT_OK(shop.set_points("guard", 1));
        Transaction inner(edits, "Inner");
        ASSERT_OK(shop.set_points("guard", 2));
        inner.cancel();
        EXPECT_EQ(shop.points("guard"), 1);
        Transaction other(edits, "Other");
        ASSERT_OK(edits.destroy(shop["ship"]));
        other.commit();
    }
    EXPECT_FALSE(edits.undo_label());
    EXPECT_FALSE(shop.document.dirty());
    EXPECT_EQ(shop.saved(), before);
}

TEST_F(EditsTest, WhatChangesNothingMakesNoStepAndKeepsTheRedo) {
    ASSERT_OK(shop.set_points("guard", 1));
    ASSERT_OK(edits.undo());
    ASSERT_OK(shop.set_points("guard", 80));
    ASSERT_OK(edits.set_active(shop["flag"], false));
    ASSERT_OK(edits.reparent(shop["bow"], {shop["ship"], shop["mast"]}));
    ASSERT_OK(edits.revert_all(shop["hut"]));
    Transaction drag(edits, "There and back");
    ASSERT_OK(shop.set_points("guard", 5));
    ASSERT_OK(shop.set_points("guard", 80));
    drag.commit();
    EXPECT_FALSE(edits.undo_label());
    EXPECT_EQ(edits.redo_label(), "Set Health.points");
}

TEST_F(EditsTest, BadEditsNameTheCauseAndChangeNothing) {
    const Entity ship = shop["ship"], mast = shop["mast"], guard = shop["guard"], ended = world.spawn();
    world.destroy(ended);
    world.edit<Transform>(shop["bow"])->scale.x = 0;
    const std::uint64_t hash = state_hash(world);
    const auto cause = [](const auto& result) { return result.error().message; };
    EXPECT_THAT(cause(shop.set_points("guard", 101)), HasSubstr("not in the range"));
    EXPECT_THAT(cause(edits.set({}, "Fog", "density", 1)), HasSubstr("has ended"));
    EXPECT_THAT(cause(edits.add(ship, "Helth")), HasSubstr("did you mean \"Health\""));
    EXPECT_THAT(cause(edits.add(guard, "Health")), HasSubstr("already"));
    EXPECT_THAT(cause(edits.add(ship, "orrery.PrefabPart")), HasSubstr("only the engine"));
    EXPECT_THAT(cause(edits.remove(ship, "Health")), HasSubstr("has no Health"));
    EXPECT_THAT(cause(edits.remove(ship, transform)), HasSubstr("a parent or children"));
    EXPECT_THAT(cause(edits.reparent(ship, {mast})), HasSubstr("cycle"));
    EXPECT_THAT(cause(edits.reparent(guard, {shop["bow"]})), HasSubstr("singular"));
    EXPECT_THAT(cause(edits.create("", {ship, guard})), HasSubstr("not a child of"));
    EXPECT_THAT(cause(edits.create("", {ended})), HasSubstr("has ended"));
    EXPECT_THAT(cause(edits.duplicate(ended)), HasSubstr("has ended"));
    EXPECT_THAT(cause(edits.revert_all(ship)), HasSubstr("no instance"));
    EXPECT_FALSE(edits.place(Handle<Prefab>{}));
    EXPECT_EQ(state_hash(world), hash);
    EXPECT_FALSE(edits.undo_label());
}

TEST_F(EditsTest, EntitiesGoWhereTheyAreTold) {
    const Entity ship = shop["ship"], mast = shop["mast"], guard = shop["guard"];
    const Entity twin = *edits.duplicate(guard);
    Model model;
    model.nodes.push_back({"hull"});
    const Entity boat = *edits.place(world.resource<Assets>().add("boat", model), {}, {ship, shop["bow"]});
    ASSERT_OK(edits.reparent(mast, {{}, guard}));
    EXPECT_THAT(edits.roots(), ElementsAre(mast, guard, twin, ship, shop["hut"], shop["rock"]));
    EXPECT_THAT(shop.children(ship), ElementsAre(boat, shop["bow"], shop["gate"]));
    EXPECT_EQ(world.get<Transform>(mast)->position.x, 12);
    EXPECT_TRUE(world.has<Shear>(mast));

    ASSERT_OK(edits.undo());
    EXPECT_FALSE(world.has<Shear>(mast));
    ASSERT_OK(edits.reparent(mast, {{}, ship}, KeepTransform::Local));
    EXPECT_EQ(world.get<Transform>(mast)->position.x, 1);
    ASSERT_OK(edits.destroy(boat)); // The next run lacks its model.
    shop.saved();
    const Workshop again(folder);
    EXPECT_EQ(again.edits.roots().at(2), again["mast"]);
}

TEST_F(EditsTest, UndoRestoresOnlyItsPathAndEvenAValueOutOfRange) {
    world.edit<Health>(shop["mast"])->points = 500;
    ASSERT_OK(shop.set_points("mast", 5));
    ASSERT_OK(edits.set(shop["mast"], transform, "position.x", 4));
    world.edit<Transform>(shop["mast"])->position.y = 9;
    ASSERT_OK(edits.undo());
    ASSERT_OK(edits.undo());
    EXPECT_EQ(world.get<Transform>(shop["mast"])->position, glm::vec3(1, 9, 0));
    EXPECT_EQ(shop.points("mast"), 500);
}

TEST_F(EditsTest, AnEditedResourceIsSavedAndUnknownFieldsGoWithTheirComponent) {
    const std::string before = shop.saved();
    EXPECT_THAT(before, AllOf(HasSubstr("luck"), Not(HasSubstr("Wind"))));
    ASSERT_OK(edits.set_resource("Wind", "speed", 3));
    ASSERT_OK(edits.add_resource("orrery.Lighting"));
    EXPECT_THAT(edits.add_resource("orrery.Lighting").error().message, HasSubstr("already"));
    ASSERT_OK(edits.remove(shop["guard"], "Health"));
    ASSERT_OK(edits.add(shop["guard"], "Health"));
    EXPECT_THAT(shop.saved(), AllOf(Not(HasSubstr("luck")), HasSubstr("Wind"), HasSubstr("Lighting")));
    while (edits.undo_label()) ASSERT_OK(edits.undo());
    EXPECT_FALSE(world.find_resource<Lighting>());
    EXPECT_EQ(shop.saved(), before);
}

TEST_F(EditsTest, AnUndoThatTheGameHasMadeImpossibleFailsAndChangesNothing) {
    const Entity mast = shop["mast"];
    Transaction both(edits, "Both");
    ASSERT_OK(shop.set_points("mast", 1));
    ASSERT_OK(shop.set_points("guard", 2));
    ASSERT_OK(edits.destroy(shop["rock"]));
    both.commit();

    world.remove<Health>(mast);
    EXPECT_THAT(edits.undo().error().message, HasSubstr("no such component"));
    EXPECT_EQ(shop.points("guard"), 2);
    EXPECT_FALSE(shop["rock"]);

    const Entity usurper = world.spawn();
    ASSERT_OK(world.identify(usurper, PersistentId("rock")));
    EXPECT_THAT(edits.undo().error().message, HasSubstr("the id \"rock\" now belongs to"));

    world.destroy(mast);
    world.add(world.spawn(), Health{});
    const std::uint64_t hash = state_hash(world);
    EXPECT_EQ(edits.undo().error().message, "cannot undo \"Both\": entity " + to_string(mast) + " has ended");
    EXPECT_EQ(state_hash(world), hash);
    EXPECT_EQ(edits.undo_label(), "Both");
}

TEST_F(EditsTest, ADeletedEntityGoesLastIfItsNextSiblingHasEnded) {
    const Entity bow = shop["bow"], guard = shop["guard"];
    ASSERT_OK(edits.destroy(guard));
    ASSERT_OK(edits.destroy(bow));
    world.destroy(shop["mast"]);
    ASSERT_OK(edits.undo());
    EXPECT_THAT(shop.children(shop["ship"]), ElementsAre(shop["gate"], bow));
    world.destroy(shop["ship"]);
    ASSERT_OK(edits.undo());
    EXPECT_THAT(edits.roots(), ElementsAre(shop["hut"], shop["rock"], guard));
}

TEST_F(EditsTest, ARestoreEndsTheStepsEvenWithinADrag) {
    SimulationCheckpoint checkpoint(shop.schedule);
    ASSERT_OK(checkpoint.take());
    const std::uint64_t hash = state_hash(world);
    ASSERT_OK(edits.destroy(shop["ship"]));
    Transaction drag(edits, "Drag");
    ASSERT_OK(edits.destroy(shop["rock"]));
    ASSERT_OK(checkpoint.restore());
    drag.cancel();
    EXPECT_FALSE(edits.undo_label());
    EXPECT_EQ(state_hash(world), hash);
}

TEST_F(EditsTest, ARevertThatWouldLoseAPartIsRefused) {
    const Entity gate = shop["gate"], handle = shop["gate/handle"];
    ASSERT_OK(edits.reparent(handle, {gate}));
    ASSERT_OK(edits.destroy(shop["gate/panel"]));
    EXPECT_THAT(edits.revert(gate, {PrefabOverride::Kind::Parent, "handle"}).error().message,
                HasSubstr("revert that first"));
    const std::string before = shop.saved();
    ASSERT_OK(edits.revert_all(gate));
    EXPECT_THAT(*prefab_overrides(world, gate), IsEmpty());
    EXPECT_EQ(world.parent(handle), shop["gate/panel"]);
    ASSERT_OK(edits.undo());
    EXPECT_EQ(shop.saved(), before);
}

TEST_F(EditsTest, UndoingARevertTakesBackTheTransformThatItGaveTheInstance) {
    const Entity gate = shop["gate"];
    ASSERT_OK(edits.destroy(shop["gate/frame"]));
    ASSERT_OK(edits.reparent(gate, {}));
    ASSERT_OK(edits.remove(gate, transform));
    ASSERT_OK(edits.revert_all(gate));
    EXPECT_TRUE(world.has<Transform>(gate));
    ASSERT_OK(edits.undo());
    EXPECT_FALSE(world.has<Transform>(gate));
}

TEST_F(EditsTest, StepsAreForgottenBeforeTheyHoldMoreSlotsThanASaveCan) {
#ifndef NDEBUG
    GTEST_SKIP() << "half a million entities take long without optimisation";
#endif
    const Entity crowd = world.spawn();
    for (int count = 1; count < 1 << 19; ++count) world.spawn_child(crowd);
    ASSERT_OK(edits.destroy(crowd));
    ASSERT_OK(shop.set_points("guard", 1));
    ASSERT_OK(edits.undo());
    EXPECT_EQ(edits.undo_label(), "Delete");
    ASSERT_OK(edits.destroy(shop["rock"]));
    ASSERT_OK(edits.undo());
    EXPECT_FALSE(edits.undo_label());
}

TEST_F(EditsTest, WhatAnObserverEditsInTurnIsPartOfTheStep) {
    std::string refusal;
    const WriteObserver observer(world, [&](const FieldWrite& write) {
        if (write.entity == shop["guard"]) refusal = edits.set(shop["mast"], "Health", "points", 1).error().message;
    });
    ASSERT_OK(shop.set_points("guard", 2));
    EXPECT_EQ(shop.points("mast"), 1);
    ASSERT_OK(edits.undo());
    EXPECT_EQ(shop.points("mast"), 100);
    EXPECT_THAT(refusal, HasSubstr("an observer cannot edit"));
    EXPECT_FALSE(edits.undo_label());
}

TEST_F(EditsTest, AnAssetThatOnlyAStepNamesStaysLoaded) {
    struct Sound {};
    struct Speaker {
        Handle<Sound> sound;
    };
    world.schemas().add<Speaker>("Speaker").field(1, "sound", &Speaker::sound);
    auto& assets = world.resource<Assets>();
    assets.set_loader<Sound>([](LoadContext&) { return Sound{}; });
    assets.set_unload_period(2);
    const auto settle = [&] {
        for (int round = 0; round < 8; ++round) assets.wait_for_io(), shop.tick();
    };
    const auto speaker = [&](Entity entity, const char* file) {
        const AssetHold<Sound> hold = assets.request<Sound>(folder.write(file, "!"));
        world.add(entity, Speaker{hold.handle()});
        return hold.handle();
    };
    const std::array sounds{speaker(shop["rock"], "a"), speaker(shop["bow"], "b"), speaker(shop["mast"], "c")};
    settle();
    ASSERT_OK(edits.destroy(shop["rock"]));
    ASSERT_OK(edits.remove(shop["bow"], "Speaker"));
    ASSERT_OK(edits.set(shop["mast"], "Speaker", "sound", Handle<Sound>{}));
    settle();
    for (const Handle<Sound> sound : sounds) EXPECT_TRUE(assets.get(sound));
    edits.clear();
    settle();
    for (const Handle<Sound> sound : sounds) EXPECT_FALSE(assets.get(sound));
}

TEST_F(EditsTest, UndoingTouchesNothingButWhatWasEdited) {
    const Entity crowd = world.spawn(Transform{});
    std::vector<Entity> members(5000);
    for (Entity& member : members) member = world.spawn_child(crowd, Links{crowd});
    Watch<const Transform, Changed<Transform>> moved(world);
    Watch<const Links, Changed<Links>> linked(world);
    (void)moved.poll(), (void)linked.poll();
    ASSERT_OK(edits.destroy(members[1]));
    ASSERT_OK(edits.reparent(members[9], {crowd, members[0]}));
    while (edits.undo_label()) ASSERT_OK(edits.undo());
    EXPECT_EQ(shop.children(crowd), members);
    int touched = 0;
    moved.poll().each([&](const Transform&) { ++touched; });
    linked.poll().each([&](const Links&) { ++touched; });
    EXPECT_LE(touched, 3);
}

TEST_F(EditsTest, ADocumentRefusesWhatItWouldNotSaveUnlessItIsPlaying) {
    const Entity gate = shop["gate"], mast = shop["mast"];
    ASSERT_OK(world.move_to_scene(shop["ship"], world.create_scene("fleet")));
    const auto done = [](const Result<Entity>& made) { return made ? Result<>{} : made.error(); };
    for (const Result<>& refused :
         {edits.set(mast, "Health", "points", 1), edits.add(mast, "Fog"), edits.remove(mast, "Health"),
          edits.insert_element({mast, "Links", "many"}, 0, mast), edits.rename(mast, "Mast"),
          edits.set_active(mast, false), edits.destroy(mast), done(edits.duplicate(mast)), edits.reparent(mast, {}),
          edits.reparent(shop["rock"], {mast}), done(edits.create("Sail", {mast})), edits.revert_all(gate)})
        EXPECT_THAT(refused.error().message, HasSubstr("is in the scene \"fleet\""));
    EXPECT_FALSE(shop.document.dirty());

    EXPECT_TRUE(Edits(world).editable(mast));
    ASSERT_OK(shop.document.play());
    ASSERT_OK(edits.set(mast, "Health", "points", 1));
    ASSERT_OK(shop.document.stop());
    EXPECT_FALSE(edits.editable(mast));
}

TEST_F(EditsTest, BoundsFollowTheMeshInTheSameStep) {
    const Entity rock = shop["rock"];
    Assets& assets = world.resource<Assets>();
    const auto use_ball = [&](const char* name, float radius) {
        const AssetRef ball{assets.add(name, sphere_mesh(radius)).bits(), type_key<Mesh>, {}};
        return edits.set(rock, "orrery.MeshInstance", "mesh", ball);
    };
    const auto top = [&] { return world.has<Bounds>(rock) ? world.get<Bounds>(rock)->max.y : -1; };
    ASSERT_OK(edits.add(rock, "orrery.MeshInstance"));
    ASSERT_OK(use_ball("small", 1));
    ASSERT_OK(use_ball("large", 4));
    EXPECT_FLOAT_EQ(top(), 4);
    ASSERT_OK(edits.add(rock, "orrery.MeshCopies"));
    ASSERT_OK(edits.insert_element({rock, "orrery.MeshCopies", "matrices"}, 0, FieldRecord{}));
    ASSERT_OK(edits.set(rock, "orrery.MeshCopies", "matrices[0].rows[1].w", 10));
    EXPECT_FLOAT_EQ(top(), 14);
    ASSERT_OK(edits.remove(rock, "orrery.MeshCopies"));
    EXPECT_FLOAT_EQ(top(), 4);

    for (int step = 0; step < 5; ++step) ASSERT_OK(edits.undo());
    EXPECT_FLOAT_EQ(top(), 1);
    ASSERT_OK(edits.undo());
    EXPECT_FALSE(world.has<Bounds>(rock));
}

} // namespace
} // namespace orrery
