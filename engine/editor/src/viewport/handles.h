#pragma once

// The geometry of the move, rotate and scale handles. It knows neither ImGui nor the world.

#include "lens.h"

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace orrery::editor::viewport {

enum class Tool : std::uint8_t { Move, Rotate, Scale };

/// The axes, the planes in the order of the axes that they leave out, and the centre. That moves across the picture,
/// turns about the line of sight, or scales evenly.
enum class Grip : std::uint8_t { X, Y, Z, YZ, ZX, XY, Centre };

/// The axis that a grip lies along, or that its plane leaves out.
constexpr int axis_of(Grip grip) {
    return static_cast<int>(grip) % 3;
}

constexpr bool is_axis(Grip grip) {
    return grip <= Grip::Z;
}

/// Whether a grip moves or scales along an axis.
constexpr bool involves(Grip grip, int axis) {
    return grip == Grip::Centre || (axis_of(grip) == axis) == is_axis(grip);
}

/// Where handles stand. The axes are independent and of unit length. Under a mirrored or unevenly scaled parent they
/// are left-handed or not square.
struct HandleFrame {
    glm::dvec3 pivot{0};
    glm::dmat3 axes{1};
};

/// A change of the world: `linear` about the pivot, and then `shift`.
struct Motion {
    glm::dmat3 linear{1};
    glm::dvec3 shift{0};

    friend bool operator==(const Motion&, const Motion&) = default;
};

/// One grip, in pixels.
struct HandleShape {
    enum class Kind : std::uint8_t { Arm, Arc, Patch, Dot };

    Grip grip = Grip::X;
    Kind kind = Kind::Arm;
    std::vector<glm::dvec2> points; ///< Along an arm or arc, or around a patch. A dot has one.

    /// A point at which to take hold of it.
    glm::dvec2 hold() const;
};

/// Handles as one picture shows them. They are drawn without perspective of their own, so they have the same size at
/// any distance. Grips that are seen end on or edge on are left out, as are all if the pivot is behind the eye.
class Handles {
public:
    /// `reach` is the length of an arm, in pixels.
    Handles(Tool tool, const HandleFrame& frame, const Lens& lens, double reach);

    Tool tool() const { return tool_; }
    const HandleFrame& frame() const { return frame_; }
    double reach() const { return reach_; }
    glm::dvec2 centre() const { return centre_; }
    std::span<const HandleShape> shapes() const { return shapes_; }
    std::optional<Grip> grip_at(glm::dvec2 pixel) const;

private:
    friend class HandleDrag;

    /// From the centre to the tip of an arm along this direction, in pixels.
    glm::dvec2 arm(glm::dvec3 direction) const { return lens_.velocity(frame_.pivot, direction) * length_; }
    glm::dvec3 normal_of(Grip plane) const;
    void add_ring(Grip grip);

    Tool tool_;
    HandleFrame frame_;
    Lens lens_;
    double reach_;
    double length_ = 0; // Of an arm, in metres.
    glm::dvec2 centre_{0};
    glm::dvec3 to_eye_{0, 0, 1};
    std::vector<HandleShape> shapes_;
};

/// Turns the way of the pointer into a motion, which is always finite and never flattens or mirrors.
class HandleDrag {
public:
    /// `grip` is one of the handles' shapes, and `pixel` is where it was taken.
    HandleDrag(Handles handles, Grip grip, glm::dvec2 pixel);

    /// Snapping is to steps of 15 degrees, of a tenth in scale, and of the power of ten of metres that suits the view.
    void follow(glm::dvec2 pixel, bool snap);

    /// As they were when it began.
    const Handles& handles() const { return handles_; }
    Grip grip() const { return grip_; }
    /// All of it so far.
    const Motion& motion() const { return motion_; }
    /// The same for the user: "X 1.250 m".
    const std::string& amount() const { return amount_; }
    /// For a turn: the part of the ring that it has covered, in pixels.
    std::vector<glm::dvec2> swept() const;

private:
    void move(glm::dvec2 pixel, bool snap);
    void turn(glm::dvec2 pixel, bool snap);
    void scale(glm::dvec2 pixel, bool snap);
    double along_axis(glm::dvec2 pixel) const;
    double bearing(glm::dvec2 pixel) const;

    Handles handles_;
    Grip grip_;
    glm::dvec2 start_;
    glm::dvec2 last_;
    glm::dvec3 axis_;      // Of an arm or ring, or across a plane.
    glm::dmat2 ring_{1};   // The arms to the ring's nearest point, and to a quarter turn further.
    bool edge_on_ = false; // Whether the ring is too flat to be followed round.
    double turned_ = 0;    // Before snapping.
    double angle_ = 0;     // After.
    glm::dvec3 offset_{0}; // Within a plane, before snapping.
    Motion motion_;
    std::string amount_;
};

/// The unit direction across `axis` that comes nearest to `towards`.
glm::dvec3 across(glm::dvec3 axis, glm::dvec3 towards);

/// The ring about the line of sight is this much larger than the others.
constexpr double outer_ring = 1.15;

} // namespace orrery::editor::viewport
