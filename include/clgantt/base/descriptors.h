/* File descriptors of a process that has been forked. */
#ifndef CLGANTT_BASE_DESCRIPTORS_H
#define CLGANTT_BASE_DESCRIPTORS_H

/* Closes all from `first` up, as closefrom does where the C library has it. It takes no lock. */
void descriptors_close_from(int first);

#endif
