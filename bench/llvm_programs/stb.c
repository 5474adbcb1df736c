// stb_image, which reads back a picture that stb_image_write stores in five formats.
#include <stdio.h>
#include <string.h>

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

enum { kWidth = 97, kHeight = 61, kChannels = 3, kBytes = kWidth * kHeight * kChannels };

static unsigned char picture[kBytes];
static unsigned char file[1 << 20];
static int file_size;

static void append(void* context, void* bytes, int count) {
  memcpy(file + file_size, bytes, count);
  file_size += count;
}

// Prints a checksum for each number of channels. Returns whether the picture came back as it must.
static int read_back(const char* format, int is_lossless) {
  int is_right = 1;
  for (int wanted = 1; wanted <= 4; wanted++) {
    int width, height, channels;
    unsigned char* pixels =
        stbi_load_from_memory(file, file_size, &width, &height, &channels, wanted);
    if (pixels == NULL) return 0;
    unsigned sum = 0;
    for (int i = 0; i < width * height * wanted; i++) sum = sum * 31 + pixels[i];
    printf("%s %d %08x\n", format, wanted, sum);
    if (is_lossless && wanted == kChannels) is_right = memcmp(pixels, picture, kBytes) == 0;
    stbi_image_free(pixels);
  }
  file_size = 0;
  return is_right;
}

int main(void) {
  static float radiance[kBytes];
  for (int i = 0; i < kBytes; i++) {
    picture[i] = (i / 9) ^ (i % kChannels * 80);
    radiance[i] = picture[i] / 255.0f;
  }
  stbi_write_png_to_func(append, NULL, kWidth, kHeight, kChannels, picture, 0);
  int is_right = read_back("png", 1);
  stbi_write_bmp_to_func(append, NULL, kWidth, kHeight, kChannels, picture);
  is_right &= read_back("bmp", 1);
  stbi_write_tga_to_func(append, NULL, kWidth, kHeight, kChannels, picture);
  is_right &= read_back("tga", 1);
  stbi_write_jpg_to_func(append, NULL, kWidth, kHeight, kChannels, picture, 80);
  is_right &= read_back("jpg", 0);
  stbi_write_hdr_to_func(append, NULL, kWidth, kHeight, kChannels, radiance);
  is_right &= read_back("hdr", 0);
  return !is_right;
}
