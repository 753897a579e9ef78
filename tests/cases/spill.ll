source_filename = "spill.c"
target datalayout = "e-m:e-p:16:16-i32:16-i64:16-f32:16-f64:16-a:8-n8:16-S16"
target triple = "msp430"

define dso_local i32 @spill(ptr noundef readonly captures(none) %p, i16 noundef %n) local_unnamed_addr #0 !dbg !10 {
entry:
  %0 = load i32, ptr %p, align 2, !dbg !13, !tbaa !14
  %arrayidx1 = getelementptr inbounds nuw i8, ptr %p, i16 4, !dbg !16
  %1 = load i32, ptr %arrayidx1, align 2, !dbg !17, !tbaa !14
  %arrayidx2 = getelementptr inbounds nuw i8, ptr %p, i16 8, !dbg !18
  %2 = load i32, ptr %arrayidx2, align 2, !dbg !19, !tbaa !14
  %arrayidx3 = getelementptr inbounds nuw i8, ptr %p, i16 12, !dbg !20
  %3 = load i32, ptr %arrayidx3, align 2, !dbg !21, !tbaa !14
  %arrayidx4 = getelementptr inbounds nuw i8, ptr %p, i16 16, !dbg !22
  %4 = load i32, ptr %arrayidx4, align 2, !dbg !23, !tbaa !14
  %arrayidx5 = getelementptr inbounds nuw i8, ptr %p, i16 20, !dbg !24
  %5 = load i32, ptr %arrayidx5, align 2, !dbg !25, !tbaa !14
  %arrayidx6 = getelementptr inbounds nuw i8, ptr %p, i16 24, !dbg !26
  %6 = load i32, ptr %arrayidx6, align 2, !dbg !27, !tbaa !14
  %cmp30 = icmp sgt i16 %n, 0, !dbg !28
  %add7 = add i32 %4, %3
  br i1 %cmp30, label %for.body.lr.ph, label %for.cond.cleanup, !dbg !29

for.body.lr.ph:                                   ; preds = %entry
  %or = or i32 %6, %5
  br label %for.body, !dbg !29

for.cond.cleanup:                                 ; preds = %for.body, %entry
  %c.0.lcssa = phi i32 [ %2, %entry ], [ %sub, %for.body ], !dbg !30
  %b.0.lcssa = phi i32 [ %1, %entry ], [ %xor, %for.body ], !dbg !30
  %a.0.lcssa = phi i32 [ %0, %entry ], [ %add, %for.body ], !dbg !30
  %add9 = add i32 %add7, %5, !dbg !31
  %add10 = add i32 %add9, %6, !dbg !32
  %add11 = add i32 %add10, %c.0.lcssa, !dbg !33
  %add12 = add i32 %add11, %b.0.lcssa, !dbg !34
  %add13 = add i32 %add12, %a.0.lcssa, !dbg !35
  ret i32 %add13, !dbg !36

for.body:                                         ; preds = %for.body.lr.ph, %for.body
  %i.034 = phi i16 [ 0, %for.body.lr.ph ], [ %inc, %for.body ]
  %a.033 = phi i32 [ %0, %for.body.lr.ph ], [ %add, %for.body ]
  %b.032 = phi i32 [ %1, %for.body.lr.ph ], [ %xor, %for.body ]
  %c.031 = phi i32 [ %2, %for.body.lr.ph ], [ %sub, %for.body ]
  tail call void @g() #2, !dbg !37
  %mul = mul nsw i32 %b.032, %c.031, !dbg !38
  %add = add nsw i32 %a.033, %mul, !dbg !39
  %xor = xor i32 %b.032, %add7, !dbg !40
  %sub = sub nsw i32 %c.031, %or, !dbg !41
  %inc = add nuw nsw i16 %i.034, 1, !dbg !42
  %exitcond.not = icmp eq i16 %inc, %n, !dbg !43
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !dbg !44, !llvm.loop !45
}

declare !dbg !49 dso_local void @g() local_unnamed_addr #1

attributes #0 = { nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #1 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #2 = { nounwind }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4}
!llvm.errno.tbaa = !{!6}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "spill.c", directory: ".", checksumkind: CSK_MD5, checksum: "81816802d3635c0e40b316075d298a48")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 2}
!5 = !{!"clang"}
!6 = !{!7, !7, i64 0}
!7 = !{!"int", !8, i64 0}
!8 = !{!"omnipotent char", !9, i64 0}
!9 = !{!"Simple C/C++ TBAA"}
!10 = distinct !DISubprogram(name: "spill", scope: !1, file: !1, line: 3, type: !11, scopeLine: 3, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!11 = !DISubroutineType(types: !12)
!12 = !{}
!13 = !DILocation(line: 4, column: 10, scope: !10, atomGroup: 1, atomRank: 2)
!14 = !{!15, !15, i64 0}
!15 = !{!"long", !8, i64 0}
!16 = !DILocation(line: 4, column: 17, scope: !10)
!17 = !DILocation(line: 4, column: 17, scope: !10, atomGroup: 2, atomRank: 2)
!18 = !DILocation(line: 4, column: 24, scope: !10)
!19 = !DILocation(line: 4, column: 24, scope: !10, atomGroup: 3, atomRank: 2)
!20 = !DILocation(line: 4, column: 31, scope: !10)
!21 = !DILocation(line: 4, column: 31, scope: !10, atomGroup: 4, atomRank: 2)
!22 = !DILocation(line: 4, column: 38, scope: !10)
!23 = !DILocation(line: 4, column: 38, scope: !10, atomGroup: 5, atomRank: 2)
!24 = !DILocation(line: 4, column: 45, scope: !10)
!25 = !DILocation(line: 4, column: 45, scope: !10, atomGroup: 6, atomRank: 2)
!26 = !DILocation(line: 4, column: 52, scope: !10)
!27 = !DILocation(line: 4, column: 52, scope: !10, atomGroup: 7, atomRank: 2)
!28 = !DILocation(line: 5, column: 21, scope: !10, atomGroup: 18, atomRank: 1)
!29 = !DILocation(line: 5, column: 3, scope: !10, atomGroup: 19, atomRank: 1)
!30 = !DILocation(line: 0, scope: !10)
!31 = !DILocation(line: 11, column: 16, scope: !10)
!32 = !DILocation(line: 11, column: 20, scope: !10)
!33 = !DILocation(line: 11, column: 24, scope: !10)
!34 = !DILocation(line: 11, column: 28, scope: !10)
!35 = !DILocation(line: 11, column: 32, scope: !10, atomGroup: 17, atomRank: 2)
!36 = !DILocation(line: 11, column: 3, scope: !10, atomGroup: 17, atomRank: 1)
!37 = !DILocation(line: 6, column: 5, scope: !10)
!38 = !DILocation(line: 7, column: 12, scope: !10)
!39 = !DILocation(line: 7, column: 7, scope: !10, atomGroup: 11, atomRank: 2)
!40 = !DILocation(line: 8, column: 7, scope: !10, atomGroup: 12, atomRank: 2)
!41 = !DILocation(line: 9, column: 7, scope: !10, atomGroup: 13, atomRank: 2)
!42 = !DILocation(line: 5, column: 27, scope: !10, atomGroup: 14, atomRank: 2)
!43 = !DILocation(line: 5, column: 21, scope: !10, atomGroup: 9, atomRank: 1)
!44 = !DILocation(line: 5, column: 3, scope: !10, atomGroup: 10, atomRank: 1)
!45 = distinct !{!45, !46, !47, !48}
!46 = !DILocation(line: 5, column: 3, scope: !10)
!47 = !DILocation(line: 10, column: 3, scope: !10)
!48 = !{!"llvm.loop.mustprogress"}
!49 = !DISubprogram(name: "g", scope: !1, file: !1, line: 2, type: !11, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
