if(NOT ORRERY_BUILD_HEADER_TOOL AND NOT ORRERY_HEADER_TOOL_PROGRAM)
    message(STATUS "The samples are left out, because they need the header tool")
    return()
endif()

foreach(sample hello crowd)
    file(GLOB sources CONFIGURE_DEPENDS ${sample}/*.cpp)
    orrery_program(${sample} ${sources} LINK orrery::orrery)
    orrery_reflect(${sample} HEADERS ${sample}/components.h)
    if(ORRERY_BUILD_TESTS)
        add_test(NAME samples.${sample}.HasOneHashOnAnyWorkersAndFrameRate
            COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:${sample}> -DSAVE=${CMAKE_CURRENT_BINARY_DIR}/${sample}.scene.bin
                -P ${CMAKE_CURRENT_SOURCE_DIR}/check_sample.cmake)
    endif()
endforeach()

if(ORRERY_BUILD_TESTS)
    add_test(NAME samples.hello.IsTheExampleInTheReadme
        COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/check_readme.cmake)
endif()
