# mcsim_embed(TARGET SYMBOL FILES...): defines `const char* const mcsim::SYMBOL` as the files' text, joined.
function(mcsim_embed target symbol)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.cpp)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DSYMBOL=${symbol} "-DFILES=${ARGN}" -DOUTPUT=${output} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${ARGN}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
  set(text "")
  foreach(file IN LISTS FILES)
    file(READ ${file} part)
    string(APPEND text "${part}")
  endforeach()
  file(WRITE ${OUTPUT} "namespace mcsim {\nextern const char* const ${SYMBOL};\n"
                       "const char* const ${SYMBOL} = R\"embedded(${text})embedded\";\n}\n")
endif()
