# Writes the man page from the program's own help, so that the two cannot differ.
# cmake -DPROGRAM=... -DVERSION=... -DDOCS=... -DOUTPUT=... -P manual.cmake

function(read_help variable)
  execute_process(COMMAND ${PROGRAM} ${ARGN} --help OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  # A description may start or go on in the next line.
  string(REGEX REPLACE "\n      +" "  " text "${text}")
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

function(to_roff variable text)
  string(REPLACE "\\" "\\e" text "${text}\n")
  string(REGEX REPLACE "\nUsage: ([^\n]*)" "\n.PP\nUsage: \\\\fB\\1\\\\fR" text "${text}")
  string(REGEX REPLACE "\n([^ \n][^\n]*):\n" "\n.SS \\1\n" text "${text}")
  string(REGEX REPLACE "\n  (([^ \n]+ )*[^ \n]+) *" "\n.TP\n\\\\fB\\1\\\\fR\n" text "${text}")
  string(REPLACE "-" "\\-" text "${text}")
  string(REGEX REPLACE "\n+" "\n" text "${text}")
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

# The flags that a command shares with a plain run are listed once.
function(drop_shared_flags variable text overview)
  string(REPLACE ";" "<semicolon>" text "${text}")
  string(REPLACE ";" "<semicolon>" overview "${overview}")
  string(REGEX MATCHALL "\n  -[^\n]*" lines "${overview}")
  foreach(line IN LISTS lines)
    string(REPLACE "${line}\n" "\n" text "${text}")
  endforeach()
  string(REGEX REPLACE "\n[^ \n][^\n]*:\n(\n|$)" "\n" text "${text}")
  string(REPLACE "<semicolon>" ";" text "${text}")
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

read_help(overview)
string(FIND "${overview}" "\n" first_line_end)
string(SUBSTRING "${overview}" ${first_line_end} -1 body)
to_roff(HELP "${body}")
string(STRIP "${HELP}" HELP)

string(REGEX MATCHALL "\n  mcsim [a-z]+" commands "${overview}")
foreach(command IN LISTS commands)
  string(REPLACE "\n  mcsim " "" command "${command}")
  read_help(help ${command})
  drop_shared_flags(help "${help}" "${overview}")
  to_roff(help "${help}")
  string(TOUPPER ${command} heading)
  string(APPEND HELP "\n.SH MCSIM ${heading}\n${help}.PP\n"
                     "\\fBmcsim ${command} \\-\\-help\\fR also lists the flags that it shares with a run.")
endforeach()

configure_file(${CMAKE_CURRENT_LIST_DIR}/mcsim.1.in ${OUTPUT} @ONLY)
file(TOUCH ${OUTPUT})
