/* CRCs of 8, 16 and 32 bits, by bit and by table. The input is the catalogues' check string. */
#include "oracle.h"

NOINLINE uint8_t crc8(const char *text) {
  uint8_t crc = 0;
  while (*text) {
    crc ^= (uint8_t)*text++;
    for (int bit = 0; bit < 8; bit++) crc = crc & 0x80 ? crc << 1 ^ 0x07 : crc << 1;
  }
  return crc;
}

NOINLINE uint16_t crc16(const char *text) {
  uint16_t crc = 0xffff;
  while (*text) {
    crc ^= (uint16_t)*text++ << 8;
    for (int bit = 0; bit < 8; bit++) crc = crc & 0x8000 ? crc << 1 ^ 0x1021 : crc << 1;
  }
  return crc;
}

static uint32_t table[256];

NOINLINE void fill_table(uint32_t polynomial) {
  EACH(byte, table) {
    uint32_t crc = byte;
    for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (polynomial & -(crc & 1));
    table[byte] = crc;
  }
}

NOINLINE uint32_t crc32(const char *text) {
  uint32_t crc = 0xffffffff;
  while (*text) crc = table[(uint8_t)(crc ^ *text++)] ^ crc >> 8;
  return ~crc;
}

int main(void) {
  const char *volatile text = "123456789";
  fill_table(HIDE(uint32_t, 0xedb88320));
  show("crc8", crc8(text));
  show("crc16", crc16(text));
  show("crc32", crc32(text));
  return 0;
}
