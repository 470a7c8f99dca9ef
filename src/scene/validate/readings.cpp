// The camera, isotropic probes and the levels of doses.

#include <algorithm>

#include "base/text.hpp"
#include "scene/camera.hpp"
#include "scene/limits.hpp"
#include "scene/probes.hpp"
#include "scene/validate/validate.hpp"

namespace mcsim {
namespace {

void validate_camera(const Scene& scene, Problems& problems) {
    const Camera& camera = scene.camera;
    validate_aperture(scene, camera.numerical_aperture, "Optode.Camera.NA", problems);
    if (camera.numerical_aperture == 0) {
        problems.error("Optode.Camera.NA", "must be above 0, or no light enters the camera");
    }
    if (scene.volume->flat_axis() >= 0) {
        problems.error("Optode.Camera", "cannot be used with a run in two dimensions");
    }
    if (!within_reach(camera.position) || !(std::min(camera.width, camera.height) >= 1e-6) ||
        !within_reach(std::array{camera.width, camera.height})) {
        problems.error("Optode.Camera", "needs a Size from 1e-6 to 1e7 voxels, and a Pos within 1e7");
        return;
    }
    const auto misses = [&](const Vec3& along, double length) {
        return 2 * std::abs(dot(scene.extent() * 0.5 - camera.position, along)) >=
               length + dot(scene.extent(), magnitudes(along));
    };
    if (misses(camera.up, camera.height) || misses(camera_right(scene), camera.width)) {
        problems.error("Optode.Camera.Pos",
                       "leaves the volume out of view; it is a point behind the middle of the image, so "
                       "check it and its Unit");
    }
}

void validate_probes(const Scene& scene, Problems& problems) {
    if (!scene.saves_volumes() || scene.bins) {
        problems.error(
            "Optode.IsotropicProbes",
            concat("read the fluence in voxels, so they need the volume (",
                   scene.channels ? "Session.DoSaveSourceVolumes" : "-S 1", "), with no Session.Tally"));
    }
    for (std::size_t i = 0; i < scene.probes.size(); ++i) {
        const IsotropicProbe& probe = scene.probes[i];
        const std::string place = concat("Optode.IsotropicProbes[", i, "]");
        if (!(probe.radius > 0 && probe.radius <= largest_length)) {
            problems.error(place + ".R", "must be a radius above 0, and at most 1e7 voxels");
        } else if (!within_reach(probe.position) || probed_voxels(scene, probe).empty()) {
            problems.error(place, "is not in the tissue; check Pos, its Unit and Domain.OriginType");
        } else if (const double edge = std::ranges::max(scene.grid.voxel_size(
                       scene.volume->coordinates(probed_voxels(scene, probe)[0].voxel)));
                   edge > 4.001 * probe.radius) {
            problems.warn(place,
                          concat("reads the mean of voxels that are ", scene.grid.mm(edge),
                                 " mm long, so it is not as sharp as its radius; its error leaves that out"));
        }
    }
}

}  // namespace

void validate_readings(const Scene& scene, Problems& problems) {
    if (scene.camera.pixels() > 0) {
        validate_camera(scene, problems);
    }
    if (!scene.probes.empty()) {
        validate_probes(scene, problems);
    }
    const std::vector<double>& levels = scene.dose_levels;
    if (levels.empty()) {
        return;
    }
    if (levels.size() > limits::dose_levels || levels[0] <= 0) {
        problems.error("Session.DoseLevels", concat("takes up to ", limits::dose_levels, " doses above 0"));
    } else if (!scene.light.has_dose()) {
        problems.error("Session.DoseLevels", "needs Optode.Source.Power or PulseEnergy");
    }
}

}  // namespace mcsim
