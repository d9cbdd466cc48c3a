// Whole frames of the editor, without drawing. Their cost should follow what is done, and not the size of the world.

#include "cases.h"

#if __has_include(<orrery/editor/editor.h>)

#include "contest.h"
#include "shell/shell.h"

#include <orrery/scene/mesh.h>

#include <cmath>

namespace orrery::bench {
namespace {

enum class Activity : std::uint8_t { Idle, Drag, Orbit, Click, Play };

struct Bobbing {};

/// The editor on a square of named meshes, of which a hundredth move while the game plays. The middle one is selected.
class Desk {
public:
    explicit Desk(std::uint32_t count) {
        const std::vector<glm::vec3> corners{{-0.5F, 0, 0}, {0.5F, 0, 0}, {0, 1, 0}};
        const Handle<Mesh> mesh = app_.assets().add(
            "sign", Mesh{.primitives = {{.positions = corners}}, .bounds = {{-0.5F, 0, 0}, {0.5F, 1, 0}}});
        const auto side = static_cast<std::uint32_t>(std::sqrt(count));
        for (std::uint32_t index = 0; index < count; ++index) {
            const std::uint32_t row = index / side;
            const Entity entity = *spawn_mesh(app_.world(), mesh, Transform::at(glm::vec3(index % side, 0, row)));
            app_.world().add(entity, Name{"Sign " + std::to_string(index)});
            if (index % 100 == 0) app_.world().add(entity, Bobbing{});
            if (index == side / 2 * (side + 1)) chosen_ = entity;
        }
        app_.add_system("bob", [](Query<Transform, With<Bobbing>> signs) {
            signs.each([](Transform& transform) { transform.position.y = 1 - transform.position.y; });
        });
        std::ignore = app_.schedule().start(*workers_);
        space_.emplace(app_, "absent/bench.scene.json", options_);
        shell_.emplace(
            *space_, true, options_,
            [this]() -> Result<double> {
                const Result<> ticked = app_.schedule().tick(*workers_);
                return ticked ? Result<double>(0) : ticked.error();
            },
            nullptr);
        space_->selection.set(chosen_);
        std::ignore = shell_->ui().landmarks();
        for (int settle = 0; settle < 4; ++settle) frame();
    }

    void frame(std::initializer_list<DeviceEvent> events = {}) { shell_->frame(events, {size}, 1.0 / 60); }
    void point(glm::vec2 pixel) { frame({DeviceEvent::pointer(pixel / glm::vec2(size), {})}); }

    glm::vec2 middle(const std::string& landmark) {
        const editor::Landmark& place = shell_->ui().landmarks().at(landmark);
        return (place.low + place.high) / 2.0F;
    }

    editor::Workspace& space() { return *space_; }
    Entity chosen() const { return chosen_; }

private:
    static constexpr glm::uvec2 size{1280, 720};

    EditorOptions options_{.autosave_seconds = 1e9};
    App app_;
    std::unique_ptr<WorkerPool> workers_ = *WorkerPool::create(1);
    Entity chosen_;
    std::optional<editor::Workspace> space_;
    std::optional<editor::Shell> shell_;
};

void work_editor(benchmark::State& state, std::uint32_t count, Activity activity) {
    Desk desk(count);
    editor::Workspace& space = desk.space();
    const View first_view = *space.stage.view;
    const Transform first_place = *space.world.get<Transform>(desk.chosen());
    const glm::vec2 start = desk.middle(activity == Activity::Drag ? "viewport/handle.x" : "viewport/picture");
    const bool moves = activity == Activity::Drag || activity == Activity::Orbit;
    if (activity == Activity::Click) space.selection.clear();
    if (activity == Activity::Play) std::ignore = space.playback.play();
    desk.point(start);
    if (moves)
        desk.frame({DeviceEvent::button(activity == Activity::Drag ? MouseButton::Left : MouseButton::Middle, true)});

    std::uint32_t frames = 0;
    for ([[maybe_unused]] auto iteration : state) {
        if (activity == Activity::Click) {
            space.selection.clear();
            for (const bool down : {true, false}) desk.frame({DeviceEvent::button(MouseButton::Left, down)});
        } else {
            moves ? desk.point(start + glm::vec2(20 + ++frames % 16, 0)) : desk.frame();
        }
    }
    const bool shifted = *space.world.get<Transform>(desk.chosen()) != first_place;
    expect(state, space.messages().empty() && (activity != Activity::Drag || shifted) &&
                      (activity != Activity::Orbit || space.stage.view != first_view) &&
                      (activity != Activity::Click || !space.selection.empty()) &&
                      (activity != Activity::Play || space.app.schedule().ticks() > 0));
}

} // namespace

void add_editor() {
    using enum Activity;
    for (const auto& [name, activity] :
         {std::pair("idle", Idle), {"drag", Drag}, {"orbit", Orbit}, {"click", Click}, {"play", Play}}) {
        enter(std::string("editor_") + name + "_100k", "orrery", work_editor, 100'000, activity);
        enter(std::string("editor_") + name + "_100k", "orrery_1k", work_editor, 1'000, activity);
    }
}

} // namespace orrery::bench

#else

void orrery::bench::add_editor() {}

#endif
