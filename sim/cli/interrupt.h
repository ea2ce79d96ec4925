/* Ctrl-C, SIGTERM and SIGHUP. They end the process once it has removed its temporary folders, and a
 * run puts them off until it has written its reports. */
#ifndef TARO_CLI_INTERRUPT_H
#define TARO_CLI_INTERRUPT_H

/* A signal that is being ignored, as under nohup, stays so. */
void interrupt_begin(void);

/* Returns where the number of the first such signal will be. Another, a second or more later, is
 * not put off. */
const volatile int *interrupt_catch(void);

/* Later signals are not put off. */
void interrupt_release(void);

/* Ends the process by the signal that came, if one did, so that a shell's loop ends too. */
void interrupt_obey(void);

/* Does not return if a signal is already ending the process. */
void interrupt_end(void);

#endif
