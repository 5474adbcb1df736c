#include "platform/console.h"

int main(int argc, char** argv) { return whittle::program_main({argv, argv + argc}); }
