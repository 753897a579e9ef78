; A return, from IR to `ret`: MYRISCVXISD::Ret, RetRA, JALR
;
; Put the cursor on `ret` and step through the stages. The builder makes the target's own node,
; a pattern picks the pseudo RetRA, postrapseudos expands that to JALR ZERO, RA, 0, and the
; printer spells it by its alias.
target triple = "myriscvx32"

define i32 @next(i32 %n) {
entry:
  %sum = add nsw i32 %n, 1
  ret i32 %sum
}
