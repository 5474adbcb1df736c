// zlib as most programs use it: one call to compress at the default level, and one to get it back.
#include <stdio.h>
#include <string.h>

#include "zlib.h"

enum { kBytes = 1 << 20, kWords = 2000, kLongestWord = 10 };

static unsigned char text[kBytes], packed[2 * kBytes], unpacked[kBytes];

static unsigned next_random(void) {
  static unsigned state = 1;
  state = state * 1103515245 + 12345;
  return state >> 16;
}

// Fills the text with made-up words, of which some are much more frequent than others.
static void write_text(void) {
  static char words[kWords][kLongestWord + 1];
  for (int word = 0; word < kWords; word++) {
    const int length = 1 + next_random() % kLongestWord;
    for (int i = 0; i < length; i++) words[word][i] = 'a' + next_random() % 26;
  }
  for (int size = 0; size + kLongestWord < kBytes; text[size++] = ' ') {
    const unsigned choices = 1 + next_random() % kWords;
    for (const char* letter = words[next_random() % choices]; *letter; letter++)
      text[size++] = *letter;
  }
}

int main(void) {
  write_text();
  uLongf packed_size = sizeof packed, unpacked_size = sizeof unpacked;
  if (compress2(packed, &packed_size, text, kBytes, Z_DEFAULT_COMPRESSION) != Z_OK) return 1;
  if (uncompress(unpacked, &unpacked_size, packed, packed_size) != Z_OK) return 1;
  printf("%lu %lu %08lx\n", unpacked_size, packed_size, adler32(1, packed, packed_size));
  return memcmp(text, unpacked, kBytes) != 0;
}
