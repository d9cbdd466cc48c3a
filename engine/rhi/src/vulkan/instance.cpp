#include "gpu.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <format>

namespace orrery::rhi {
namespace vulkan {
namespace {

constexpr const char* validation_layer = "VK_LAYER_KHRONOS_validation";

/// Libraries are never unloaded: drivers leave threads and exit handlers behind.
PFN_vkGetInstanceProcAddr load(const char* library, const char* entry) {
    void* handle = dlopen(library, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    return handle ? reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(handle, entry)) : nullptr;
}

PFN_vkGetInstanceProcAddr loader() {
    static const PFN_vkGetInstanceProcAddr entry = [] {
        const auto system = load("libvulkan.so.1", "vkGetInstanceProcAddr");
        return system ? system : load(ORRERY_VULKAN_PREFIX "/lib/libvulkan.so.1", "vkGetInstanceProcAddr");
    }();
    return entry;
}

PFN_vkGetInstanceProcAddr bundled_driver() {
    static const PFN_vkGetInstanceProcAddr entry = [] {
        // A package carries its own. To dlopen, $ORIGIN is the program's folder.
        const auto packaged = load("$ORIGIN/../lib/lavapipe/libvulkan_lvp.so", "vk_icdGetInstanceProcAddr");
        return packaged ? packaged : load(ORRERY_VULKAN_PREFIX "/lib/libvulkan_lvp.so", "vk_icdGetInstanceProcAddr");
    }();
    return entry;
}

template <class Function>
Function global(const char* name) {
    return reinterpret_cast<Function>(loader()(nullptr, name));
}

bool is_set(const char* variable) {
    const char* value = std::getenv(variable); // NOLINT(concurrency-mt-unsafe): see find_validation_layer.
    return value && *value;
}

bool has_validation_layer() {
    const auto query = global<PFN_vkEnumerateInstanceLayerProperties>("vkEnumerateInstanceLayerProperties");
    return std::ranges::any_of(enumerate<VkLayerProperties>(query), [](const VkLayerProperties& layer) {
        return std::string_view(layer.layerName) == validation_layer;
    });
}

/// A driver can be handed to the loader, but a layer can only be named in the environment. So that is changed, once,
/// and only if validation is wanted, the system has no layer and the user has named no folder.
bool find_validation_layer() {
    static const bool found = [] {
        if (has_validation_layer()) return true;
        if (is_set("VK_LAYER_PATH") || is_set("VK_ADD_LAYER_PATH")) return false;
        // Its manifest names it without a folder, which finds a library that is already loaded.
        if (!load(ORRERY_VULKAN_PREFIX "/lib/libVkLayer_khronos_validation.so", "vkGetInstanceProcAddr")) return false;
        // NOLINTNEXTLINE(concurrency-mt-unsafe)
        setenv("VK_ADD_LAYER_PATH", ORRERY_VULKAN_PREFIX "/share/vulkan/explicit_layer.d", 1);
        return has_validation_layer();
    }();
    return found;
}

VKAPI_ATTR VkBool32 VKAPI_CALL report(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                                      const VkDebugUtilsMessengerCallbackDataEXT* data, void* instance) {
    const char* id = data->pMessageIdName ? data->pMessageIdName : "";
    static_cast<Instance*>(instance)->on_message(std::format("{}: {}", id, data->pMessage));
    return VK_FALSE;
}

/// Window libraries ask the loader for its extensions before there is an instance, when it knows nothing of the bundled
/// driver. If the system's drivers cannot serve a window, the bundled one answers that question.
VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL entry_for_windows(VkInstance instance, const char* name) {
    if (std::string_view(name) == "vkEnumerateInstanceExtensionProperties" && !user_chose_drivers()) {
        const auto query = global<PFN_vkEnumerateInstanceExtensionProperties>(name);
        const bool served = std::ranges::any_of(enumerate<VkExtensionProperties>(query, nullptr), [](const auto& each) {
            return std::string_view(each.extensionName) == VK_KHR_SURFACE_EXTENSION_NAME;
        });
        if (!served && bundled_driver()) return bundled_driver()(nullptr, name);
    }
    return loader()(instance, name);
}

} // namespace

std::string describe(VkResult result) {
    switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY: return "out of memory";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY: return "out of device memory";
    case VK_ERROR_TOO_MANY_OBJECTS: return "the device has too many objects of this kind";
    case VK_ERROR_DEVICE_LOST: return device_lost().message;
    case VK_ERROR_SURFACE_LOST_KHR: return "the window is gone";
    case VK_ERROR_INCOMPATIBLE_DRIVER: return "no driver was found";
    case VK_ERROR_EXTENSION_NOT_PRESENT: return "no driver has the extensions that were asked for";
    case VK_ERROR_LAYER_NOT_PRESENT: return "a layer could not be loaded";
    case VK_ERROR_FORMAT_NOT_SUPPORTED: return "the device does not offer this format for this use";
    case VK_ERROR_INITIALIZATION_FAILED: return "the driver failed to start";
    default: return std::format("Vulkan error {}", static_cast<int>(result));
    }
}

bool user_chose_drivers() {
    return std::ranges::any_of(
        std::array{"VK_DRIVER_FILES", "VK_ICD_FILENAMES", "VK_LOADER_DRIVERS_SELECT", "VK_LOADER_DRIVERS_DISABLE"},
        is_set);
}

Instance::~Instance() {
    if (surface) vkDestroySurfaceKHR(instance, surface, nullptr);
    if (messenger) vkDestroyDebugUtilsMessengerEXT(instance, messenger, nullptr);
    if (instance) vkDestroyInstance(instance, nullptr);
}

Result<> Instance::prepare(const DeviceOptions& options) {
    if (const auto entry = vulkan_entry_point(); !entry) return entry.error();
    if (!options.validate || find_validation_layer()) return {};
    return Error{"Vulkan's validation layer was not found. Install it (vulkan-validationlayers on Debian and Ubuntu), "
                 "or name the folder of its manifest in VK_ADD_LAYER_PATH"};
}

Result<> Instance::open_instance(const DeviceOptions& options, Drivers drivers) {
    vkGetInstanceProcAddr = loader();
    on_message = options.on_message;
    if (!on_message) {
        on_message = [](std::string_view text) { std::fputs(std::format("Vulkan: {}\n", text).c_str(), stderr); };
    }
    std::vector<const char*> extensions;
    extensions.reserve(options.instance_extensions.size());
    for (const std::string& name : options.instance_extensions) extensions.push_back(name.c_str());
    const VkApplicationInfo application{
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "Orrery", .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo create{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    const auto chain = [&](auto& next) { next.pNext = std::exchange(create.pNext, &next); };

    VkDirectDriverLoadingInfoLUNARG driver{.sType = VK_STRUCTURE_TYPE_DIRECT_DRIVER_LOADING_INFO_LUNARG};
    VkDirectDriverLoadingListLUNARG direct{.sType = VK_STRUCTURE_TYPE_DIRECT_DRIVER_LOADING_LIST_LUNARG,
                                           .mode = VK_DIRECT_DRIVER_LOADING_MODE_EXCLUSIVE_LUNARG,
                                           .driverCount = 1,
                                           .pDrivers = &driver};
    if (drivers == Drivers::Bundled) {
        driver.pfnGetInstanceProcAddr = bundled_driver();
        if (!driver.pfnGetInstanceProcAddr) return Error{"there is no lavapipe in " ORRERY_VULKAN_PREFIX "/lib"};
        extensions.push_back(VK_LUNARG_DIRECT_DRIVER_LOADING_EXTENSION_NAME);
        chain(direct);
    }

    const VkBool32 on = VK_TRUE, off = VK_FALSE;
    const auto setting = [](const char* name, const VkBool32& value) {
        return VkLayerSettingEXT{validation_layer, name, VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &value};
    };
    // The cache is a file that processes would share.
    const std::array settings{setting("validate_sync", on), setting("syncval_shader_accesses_heuristic", on),
                              setting("check_shaders_caching", off)};
    VkLayerSettingsCreateInfoEXT layer{.sType = VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT,
                                       .settingCount = count_of(settings),
                                       .pSettings = settings.data()};
    // Until the instance exists, general messages are the loader's remarks on drivers, which an error sums up.
    VkDebugUtilsMessengerCreateInfoEXT listener{.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
                                                .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                                                                   VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
                                                .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT |
                                                               VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
                                                .pfnUserCallback = report,
                                                .pUserData = this};
    if (options.validate) {
        extensions.insert(extensions.end(), {VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_LAYER_SETTINGS_EXTENSION_NAME});
        create.enabledLayerCount = 1;
        create.ppEnabledLayerNames = &validation_layer;
        chain(layer);
        chain(listener);
    }
    create.enabledExtensionCount = count_of(extensions);
    create.ppEnabledExtensionNames = extensions.data();
    VkInstance made = nullptr;
    VkResult result = global<PFN_vkCreateInstance>("vkCreateInstance")(&create, nullptr, &made);
    if (result != VK_SUCCESS) return Error{describe(result)};
    instance = made;
#define ORRERY_LOAD(name) name = reinterpret_cast<PFN_##name>(vkGetInstanceProcAddr(instance, #name));
    ORRERY_VULKAN_INSTANCE_FUNCTIONS(ORRERY_LOAD)
#undef ORRERY_LOAD

    if (options.validate) {
        listener.pNext = nullptr;
        listener.messageType |= VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT;
        result = vkCreateDebugUtilsMessengerEXT(instance, &listener, nullptr, &messenger);
        if (result != VK_SUCCESS) return Error{describe(result)};
    }
    if (options.create_surface) {
        if (!vkDestroySurfaceKHR) return Error{"a window needs VK_KHR_surface among the instance extensions"};
        const Result<std::uint64_t> handle = options.create_surface(instance);
        if (!handle) return handle.error();
        surface = reinterpret_cast<VkSurfaceKHR>(*handle); // NOLINT(performance-no-int-to-ptr)
    }
    return {};
}

} // namespace vulkan

Result<VulkanFunction> vulkan_entry_point() {
    if (vulkan::loader()) return reinterpret_cast<VulkanFunction>(&vulkan::entry_for_windows);
    return Error{"Vulkan is not installed: libvulkan.so.1 was not found. Install the Vulkan loader and a driver "
                 "(libvulkan1 and mesa-vulkan-drivers on Debian and Ubuntu)"};
}

} // namespace orrery::rhi
