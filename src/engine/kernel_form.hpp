#pragma once

#include <cstdint>

#include "device/device_info.hpp"
#include "engine/kernel_scene.hpp"

namespace mcsim {

/// The form of the kernel that is fastest for a scene on a device. Results do not depend on it.
struct KernelForm {
    KernelForm(const KernelScene& scene, const DeviceInfo& device, bool may_interleave = true);

    bool suits_interleaving;  ///< cl/forms/interleaving.cl, if there is room for long words
    bool bricks;              ///< cl/forms/bricks.cl
    std::uint32_t gathered;  ///< deposits of a photon that are made together (cl/forms/gather.cl); 0 for none
    std::uint32_t lanes;     ///< photons that a work-item walks at once (cl/forms/lanes.cl)
    bool one_pass;           ///< cl/forms/one_pass.cl
    bool fixed_ray;          ///< cl/forms/fixed_ray.cl
    std::size_t work_items_per_unit;
    bool suits_hotspot;  ///< cl/forms/hotspot.cl, if the whole tally fits: in bricks, or in long words
};

/// The part of a device's cache that a tally may count on.
inline constexpr std::size_t cache_bytes = 16 << 20;

}  // namespace mcsim
