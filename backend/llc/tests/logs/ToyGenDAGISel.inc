/*      0*/ OPC_SwitchOpcode /*2 cases */, 39, TARGET_VAL(ISD::ADD), // ->43
/*      4*/  OPC_RecordChild0, // #0 = $a
/*      5*/  OPC_Scope /*2 children */, 8, // ->15
/*      7*/   OPC_CheckChild1Integer, 1,
/*      9*/   OPC_MorphNodeTo1None, TARGET_VAL(Toy::INC),
                   MVT::i32, 1/*#Ops*/, 0,
              // Src: (add:{ *:[i32] } GPR:{ *:[i32] }:$a, 1:{ *:[i32] }) - Complexity = 8
              // Dst: (INC:{ *:[i32] } GPR:{ *:[i32] }:$a)
/*     15*/  /*Scope*/ 26, // ->42
/*     16*/   OPC_RecordChild1, // #1 = $b
/*     17*/   OPC_Scope /*2 children */, 14, // ->33
/*     19*/    OPC_MoveChild1,
/*     20*/    OPC_CheckOpcode, TARGET_VAL(ISD::Constant),
/*     23*/    OPC_CheckPredicate0, // Predicate_simm8
/*     24*/    OPC_MoveParent,
/*     25*/    OPC_EmitConvertToTarget1, // #2
/*     26*/    OPC_MorphNodeTo1None, TARGET_VAL(Toy::ADDI),
                    MVT::i32, 2/*#Ops*/, 0, 2,
               // Src: (add:{ *:[i32] } GPR:{ *:[i32] }:$a, (imm:{ *:[i32] })<<P:Predicate_simm8>>:$b) - Complexity = 7
               // Dst: (ADDI:{ *:[i32] } GPR:{ *:[i32] }:$a, (imm:{ *:[i32] }):$b)
/*     33*/   /*Scope*/ 7, // ->41
/*     34*/    OPC_MorphNodeTo1None, TARGET_VAL(Toy::ADD),
                    MVT::i32, 2/*#Ops*/, 0, 1,
               // Src: (add:{ *:[i32] } GPR:{ *:[i32] }:$a, GPR:{ *:[i32] }:$b) - Complexity = 3
               // Dst: (ADD:{ *:[i32] } GPR:{ *:[i32] }:$a, GPR:{ *:[i32] }:$b)
/*     41*/   0, // End of Scope
/*     42*/  0, // End of Scope
/*     43*/ /*SwitchOpcode*/ 10, TARGET_VAL(ISD::MUL), // ->56
/*     46*/  OPC_RecordChild0, // #0 = $a
/*     47*/  OPC_RecordChild1, // #1 = $b
/*     48*/  OPC_CheckPatternPredicate0, // (Subtarget->hasMul())
/*     49*/  OPC_MorphNodeTo1None, TARGET_VAL(Toy::MUL),
                  MVT::i32, 2/*#Ops*/, 0, 1,
             // Src: (mul:{ *:[i32] } GPR:{ *:[i32] }:$a, GPR:{ *:[i32] }:$b) - Complexity = 3
             // Dst: (MUL:{ *:[i32] } GPR:{ *:[i32] }:$a, GPR:{ *:[i32] }:$b)
/*     56*/ 0, // EndSwitchOpcode
