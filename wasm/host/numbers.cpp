// The JSON parser is the only caller of strtod, whose code would be a hundredth of the download.
#include <emscripten/val.h>

#include <string>

/// The linker's --wrap=strtod gives this its name. The parser hands over one number, which it has checked.
extern "C" double __wrap_strtod(char* text, char** end) {
  const std::string number(text);
  *end = text + number.size();
  return emscripten::val::global("Number")(number).as<double>();
}
