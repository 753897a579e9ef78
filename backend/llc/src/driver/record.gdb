# Makes an llc without assertions print its DAGs. gdb.rs reads the lines that start with @dagdbg.
# Arguments are read from x86-64's registers, because such a build has no debug information.

set breakpoint pending off
handle all nostop noprint pass

define dump_dag
  call ((void (*)(void *, int)) $dump)($dag, 0)
end

define dump_tree
  call ((void (*)(void *, void *, int)) _ZNK4llvm6SDNode14dumprWithDepthEPKNS_12SelectionDAGEj)($arg0, $dag, $arg1)
  echo \n
end

# Watching single rewrites is slow, so it begins only when a stage has freed many nodes.
define watch_rewrites
  enable $replaced_node $replaced_value $replaced_whole
end

define enter_stage
  set $freed_count = 0
  set $is_shown = 0
  set $last_replaced = 0
  disable $replaced_node $replaced_value $replaced_whole
  dump_dag
end

define show_rewrite
  if !$is_shown
    set $is_shown = 1
    echo @dagdbg checkpoint\n
    dump_dag
  end
  # One of the three ways to replace a node can call another.
  if $arg0 != $last_replaced
    set $last_replaced = $arg0
    echo @dagdbg replaced\n
    dump_tree $arg0 1
    echo @dagdbg replacement\n
    dump_tree $arg1 5
    echo @dagdbg shown\n
  end
end

# Stops the script here if llc has no SelectionDAG::dump.
set $dump = (long) $dump + 0

break *_ZN4llvm12SelectionDAG14DeallocateNodeEPNS_6SDNodeE
set $freed = $bpnum
commands
  silent
  printf "@dagdbg freed %lx\n", $rsi
  set $freed_count = $freed_count + 1
  set $last_replaced = 0
  if $freed_count == 500
    watch_rewrites
  end
  continue
end

break *_ZN4llvm12SelectionDAG18ReplaceAllUsesWithEPNS_6SDNodeES2_
set $replaced_node = $bpnum
commands
  silent
  show_rewrite $rsi $rdx
  continue
end

break *_ZN4llvm12SelectionDAG25ReplaceAllUsesOfValueWithENS_7SDValueES1_
set $replaced_value = $bpnum
commands
  silent
  show_rewrite $rsi $rcx
  continue
end

break *_ZN4llvm12SelectionDAG18ReplaceAllUsesWithENS_7SDValueES1_
set $replaced_whole = $bpnum
commands
  silent
  show_rewrite $rsi $rcx
  continue
end

disable $freed $replaced_node $replaced_value $replaced_whole

# Its parameters differ between versions, and so does its symbol.
break llvm::SelectionDAG::Combine
set $first_stage = $bpnum
commands
  silent
  set $dag = $rdi
  printf "@dagdbg combine %d\n", (int) $rsi
  enable $freed
  enter_stage
  continue
end

break *_ZN4llvm12SelectionDAG13LegalizeTypesEv
commands
  silent
  echo @dagdbg legalize-types\n
  enter_stage
  continue
end

break *_ZN4llvm12SelectionDAG15LegalizeVectorsEv
commands
  silent
  echo @dagdbg legalize-vectors\n
  enter_stage
  continue
end

break *_ZN4llvm12SelectionDAG8LegalizeEv
commands
  silent
  echo @dagdbg legalize\n
  enter_stage
  continue
end

break *_ZN4llvm16SelectionDAGISel22DoInstructionSelectionEv
commands
  silent
  echo @dagdbg select\n
  enter_stage
  continue
end

break *_ZN4llvm18ScheduleDAGSDNodes3RunEPNS_12SelectionDAGEPNS_17MachineBasicBlockE
commands
  silent
  echo @dagdbg schedule\n
  enter_stage
  disable $freed
  echo @dagdbg block\n
  call ((void (*)(void *)) _ZNK4llvm17MachineBasicBlock4dumpEv)($rdx)
  continue
end

break *_ZN4llvm18ScheduleDAGSDNodes12EmitScheduleERNS_26MachineInstrBundleIteratorINS_12MachineInstrELb0EEE
commands
  silent
  echo @dagdbg emit\n
  call ((void (*)(void *)) _ZNK4llvm18ScheduleDAGSDNodes12dumpScheduleEv)($rdi)
  echo @dagdbg done\n
  continue
end

# These three tell which IR block a DAG is for, since llc names a block only after selecting it.
break llvm::SelectionDAGISel::SelectBasicBlock
commands
  silent
  echo @dagdbg ir-block\n
  continue
end

break *_ZN4llvm16SelectionDAGISel16FinishBasicBlockEv
commands
  silent
  echo @dagdbg finish-ir-block\n
  continue
end

break *_ZN4llvm8FastISel13startNewBlockEv
commands
  silent
  echo @dagdbg fast-isel\n
  continue
end

set $last_stage = $bpnum

# Among other functions, the stages are watched only in the one whose name has the bytes of $focus.
define focus_on
  set $name = ((unsigned char *(*)(void *)) _ZNK4llvm5Value7getNameEv)($arg0)
  set $at = 0
  while $focus[$at] != 0 && $name[$at] == $focus[$at]
    set $at = $at + 1
  end
  if $name[$at] == $focus[$at]
    echo @dagdbg focus\n
    eval "enable %d-%d", $first_stage, $last_stage
  else
    eval "disable %d-%d", $first_stage, $last_stage
  end
end

if !$_isvoid($focus)
  break *_ZN4llvm16SelectionDAGISel20SelectAllBasicBlocksERKNS_8FunctionE
  commands
    silent
    focus_on $rsi
    continue
  end
end

echo @dagdbg ready\n
continue

if $_isvoid($_exitcode)
  printf "@dagdbg signal %d\n", $_exitsignal
else
  printf "@dagdbg exit %d\n", $_exitcode
end
