; One of each instruction. A comment gives the type of each result.
source_filename = "every.c"
target triple = "riscv32"

%pair = type { i8, [2 x i16] }
$all = comdat any
@table = constant [1 x ptr] [ptr blockaddress(@all, %loop)], align 4
@alias = alias i16, getelementptr (%pair, ptr @table, i32 0, i32 1, i32 1)

declare i32 @printf(ptr, ...)
declare i32 @personality(...)

define i32 @all(i32 %n, ptr %p, <2 x float> %v) #0 comdat personality ptr @personality !dbg !0 {
entry:
  %slot = alloca %pair, i32 %n, align 8 ; ptr
  %field = getelementptr inbounds nuw %pair, ptr %slot, i32 0, i32 1, i32 %n ; ptr
  %fields = getelementptr i8, ptr %p, <2 x i32> splat (i32 1) ; <2 x ptr>
  %whole = load volatile %pair, ptr %slot, align 2, !note !{} ; %pair
  %part = extractvalue %pair %whole, 1, 0, !dbg !0 ; i16
  %changed = insertvalue %pair %whole, i8 -1, 0 ; %pair
  store atomic i16 %part, ptr %field release, align 2
  %old = atomicrmw volatile umax ptr %p, i32 1 syncscope("singlethread") acq_rel, align 4 ; i32
  %swap = cmpxchg weak ptr %p, i32 0, i32 %n seq_cst monotonic ; { i32, i1 }
  fence acquire
  %negated = fneg fast <2 x float> %v ; <2 x float>
  %less = fcmp olt <2 x float> %v, <float 1.0, float 0x7FF0000000000000> ; <2 x i1>
  %least = select <2 x i1> %less, <2 x float> %v, <2 x float> zeroinitializer ; <2 x float>
  %lane = extractelement <2 x float> %least, i32 0 ; float
  %set = insertelement <2 x float> poison, float %lane, i64 1 ; <2 x float>
  %mixed = shufflevector <2 x float> %v, <2 x float> %set, <3 x i32> <i32 3, i32 undef, i32 0> ; <3 x float>
  %bits = bitcast <2 x float> %v to i64 ; i64
  %frozen = freeze i64 %bits ; i64
  %next = va_arg ptr %p, double ; double
    #dbg_value(i32 %n, !0, !DIExpression(), !0)
  %printed = tail call i32 (ptr, ...) @printf(ptr noundef %p, i32 %n) #0 [ "tag"(i32 %n) ] ; i32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %sum, %jump ] ; i32
  %sum = add nuw nsw i32 %i, 1 ; i32
  %done = icmp samesign uge i32 %sum, %n ; i1
  br i1 %done, label %choose, label %jump
jump:
  indirectbr ptr %p, [label %loop]
choose:
  switch i32 %sum, label %never [
    i32 1, label %try
    i32 2, label %goto
  ]
goto:
  callbr void asm sideeffect "j ${0:l}", "!i"() to label %try [label %never]
try:
  %result = invoke i32 %p() ; i32
      to label %exit unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } ; { ptr, i32 }
      cleanup catch ptr null filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %caught
never:
  unreachable
exit:
  ret i32 %result
}

define void @funclets() personality ptr @personality {
entry:
  invoke void @funclets() to label %exit unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %finally ; token
handler:
  %catch = catchpad within %switch [ptr null, i32 64] ; token
  catchret from %catch to label %exit
finally:
  %cleanup = cleanuppad within none [] ; token
  cleanupret from %cleanup unwind to caller
exit:
  ret void
}

attributes #0 = { nounwind memory(argmem: read) "target-features"="+m" }
!0 = distinct !DISubprogram(name: "all)", flags: DIFlagPrototyped | DIFlagPublic)
