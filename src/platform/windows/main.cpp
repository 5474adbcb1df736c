#include <vector>

#include "platform/console.h"
#include "platform/windows/win32.h"

// No shell of Windows expands *.spv, so the C runtime is asked to. MSVC's is by wsetargv.obj.
#ifdef __MINGW32__
extern "C" {
int _dowildcard = -1;  // NOLINT(bugprone-reserved-identifier)
}
#endif

int wmain(int argc, wchar_t** argv) {
  std::vector<std::string> texts(argc);
  std::vector<const char*> words;
  for (int i = 0; i < argc; ++i) {
    texts[i] = whittle::to_utf8(argv[i]);
    words.push_back(texts[i].c_str());
  }
  return whittle::program_main(words);
}
