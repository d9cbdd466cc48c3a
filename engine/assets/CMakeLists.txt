if(ORRERY_WITH_ASSIMP)
    set(model_libraries assimp::assimp ZLIB::ZLIB)
endif()
if(ORRERY_WITH_IMAGES)
    set(image_libraries PNG::PNG JPEG::JPEG)
endif()

orrery_module(assets
    USES core platform
    PRIVATE simdjson::simdjson nlohmann_json::nlohmann_json ${model_libraries} ${image_libraries}
    TESTS orrery_allocation_counter ${image_libraries})

# Tells the code whether an option is on, and if it is off leaves out the files that match the patterns.
function(orrery_optional_sources option)
    set_property(DIRECTORY APPEND PROPERTY COMPILE_DEFINITIONS ${option}=$<BOOL:${${option}}>)
    if(NOT ${option})
        file(GLOB sources ${ARGN})
        set_source_files_properties(${sources} PROPERTIES HEADER_FILE_ONLY ON)
    endif()
endfunction()

orrery_optional_sources(ORRERY_WITH_ASSIMP src/importer/*.cpp tests/fbx_test.cpp tests/obj_test.cpp)
orrery_optional_sources(ORRERY_WITH_IMAGES src/images/*.cpp tests/image_test.cpp)
