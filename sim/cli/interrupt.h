/* Ctrl-C, SIGTERM and SIGHUP, put off until a run has written its reports. */
#ifndef TARO_CLI_INTERRUPT_H
#define TARO_CLI_INTERRUPT_H

/* Returns where the number of the first such signal will be. Another, a second or more later, ends
 * the process at once. A signal that is being ignored, as under nohup, stays so. */
const volatile int *interrupt_catch(void);

/* Gives the signals back their default action. */
void interrupt_release(void);

/* Ends the process by the signal that came, if one did, so that a shell's loop ends too. */
void interrupt_obey(void);

#endif
