#pragma once
// Sums that earlier releases got wrong. A file says which revision made its sums, so that wrong ones are
// never added to right ones. Every other scene has the same sums in all revisions.

#include <string>

#include "scene/scene.hpp"

namespace mcsim {

/// Rises with each release that corrects some scene's sums. A file that names none has 0.
inline constexpr int tally_revision = 1;

/// Rises with each release that sums more for some scene. A file that names none has 0.
inline constexpr int tally_layout = 1;

/// The scene that asks for just the sums which `layout` had, so that what a file never summed stays absent.
Scene in_layout(int layout, Scene scene);

/// What `revision` got wrong in this scene, in words for the user; empty if nothing.
std::string corrected_since(int revision, const Scene& scene);

/// Whether light spends a time on its way to the tissue that is not the vacuum's.
bool flies_through_medium(const Scene& scene);

}  // namespace mcsim
