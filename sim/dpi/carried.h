/* The files that are compiled with the user's code, which taro-sim carries inside itself. */
#ifndef TARO_DPI_CARRIED_H
#define TARO_DPI_CARRIED_H

typedef enum {
  CARRIED_HEADER,
  CARRIED_IN_LIBRARY = 1,
  CARRIED_IN_PROCESS = 2,
  CARRIED_IN_BOTH,
  CARRIED_FOR_HARNESS /* in both, but only with one */
} carried_use;

typedef struct {
  const char *path; /* NULL ends the list */
  const char *text;
  carried_use use;
} carried_file;

extern const carried_file dpi_carried[];

#endif
