find_package(CURL REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(ddtool ${sources})
target_link_libraries(ddtool PRIVATE
  ddsweep::analysis ddsweep::data CURL::libcurl nlohmann_json::nlohmann_json)
ddsweep_embed(ddtool kReportPage ${CMAKE_CURRENT_SOURCE_DIR}/report/page.html)
ddsweep_embed(ddtool kReportStyle ${CMAKE_CURRENT_SOURCE_DIR}/report/style.css)
set(scripts scales.js charts.js files.js reading.js explorer.js report.js)
list(TRANSFORM scripts PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/report/)
ddsweep_embed(ddtool kReportScript ${scripts})
