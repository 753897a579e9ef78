; Fills the registers, starts the timer, waits until a handler has stopped it, and returns whether
; the registers, the carry flag and the stack are as they were.
        .set TIMER_CONTROL, 0x160
        .set COMPARE_CONTROL, 0x162
        .set COMPARE_VALUE, 0x172

        .text
        .globl survives_an_interrupt
survives_an_interrupt:
        .irp n, 4, 5, 6, 7, 8, 9, 10
        push r\n
        .endr
        .irp n, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        mov #\n * 0x0101, r\n
        .endr
        mov #20, &COMPARE_VALUE
        mov #0x10, &COMPARE_CONTROL     ; interrupt when the value is reached
        setc
        eint
        mov #0x210, &TIMER_CONTROL      ; count the clock's cycles upwards
        .rept 50
        nop
        .endr
        dint
        jnc failed
        tst &TIMER_CONTROL
        jne failed
        .irp n, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        cmp #\n * 0x0101, r\n
        jne failed
        .endr
        mov #1, r12
        jmp restore
failed: clr r12
restore:
        .irp n, 10, 9, 8, 7, 6, 5, 4
        pop r\n
        .endr
        ret

        .globl spoil_scratch_registers
spoil_scratch_registers:
        .irp n, 11, 12, 13, 14, 15
        clr r\n
        .endr
        clrc
        ret
