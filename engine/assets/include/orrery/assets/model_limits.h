#pragma once

#include <cstddef>

namespace orrery {

/// What one model may cost. Each limit is checked before the memory is allocated, and a model beyond one is refused.
struct ModelLimits {
    std::size_t file_bytes = std::size_t{1} << 30;   ///< The model's file and those it refers to, together.
    std::size_t file_references = 1 << 16;           ///< Buffers and images that name another file.
    std::size_t json_bytes = std::size_t{256} << 20; ///< Data URIs included.
    std::size_t json_depth = 256;                    ///< Arrays and objects inside each other.
    std::size_t list_length = 1 << 22;               ///< Nodes, accessors, channels or any other list that is read.
    std::size_t attribute_sets = 32;                 ///< Of each of TEXCOORD, COLOR, JOINTS and WEIGHTS.

    /// Decoded data may take `decoded_base_bytes`, plus `decoded_per_file_byte` for each byte read from files, and
    /// never more than `decoded_bytes`. So a small file cannot claim much memory or time.
    std::size_t decoded_base_bytes = std::size_t{256} << 20;
    std::size_t decoded_per_file_byte = 16;
    std::size_t decoded_bytes = std::size_t{2} << 30;

    std::size_t fbx_depth = 1024; ///< Records inside each other, and nodes under each other.

    /// Pictures have a budget of their own. Inside a model, one beyond a limit is left empty, with a warning.
    std::size_t image_side = 1 << 15;
    std::size_t image_pixels = 1 << 28;
    std::size_t image_bytes = std::size_t{4} << 30; ///< The pixels of all of a model's pictures.

    /// False spares a program that draws nothing the time and memory: a picture gets its size, but no pixels, and
    /// damage after its header goes unnoticed.
    bool decode_images = true;
};

} // namespace orrery
