// Runs -O over the modules that are named, for the compiler's profile. Each result goes through it
// again, since some front ends hand over code that is optimized already.

#include <span>

#include "spirv/binary/prepare.h"
#include "spirv/binary/reader.h"
#include "spirv/binary/writer.h"
#include "spirv/pipeline.h"
#include "support/file.h"

int main(int argc, char** argv) {
  using namespace whittle::spirv;
  for (const char* path : std::span(argv + 1, argv + argc)) {
    std::string binary = whittle::read_file(path);
    for (int time = 0; time < 2; ++time) {
      const std::unique_ptr<Module> module = read_module(binary);
      run_transforms(*module, Settings{}, TransformSet::all(), Goal::Speed);
      prepare_for_writing(*module);
      const std::vector<uint32_t> words = write_module(*module);
      binary.assign(reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t));
    }
  }
}
