; RUN: dagdbg asm %s -t riscv32 --disable-rule=compare-with-zero --disable-rule=narrow-load

target datalayout = "e-m:e-p:32:32-i64:64-n32-S128"
target triple = "riscv32"

define dso_local i32 @scale(i32* nocapture %table, i32 %index, i32 %factor, i8 zeroext %bits) #0 {
entry:
  %first = load i32, i32* %table, align 4
  %masked = and i8 %bits, 31
  %count = zext i8 %masked to i32
  %product = mul nsw i32 %first, %factor
  %scaled = shl i32 %product, %count
  %slot = getelementptr inbounds i32, i32* %table, i32 %index
  store i32 %scaled, i32* %slot, align 4
  %result = tail call i32 @report(i32 %scaled)
  ret i32 %result
}

declare dso_local i32 @report(i32)

attributes #0 = { nounwind "target-features"="+a,+c,+m,+relax" }
