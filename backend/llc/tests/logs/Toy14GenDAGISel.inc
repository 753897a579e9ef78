/*     0*/ OPC_SwitchOpcode /*2 cases */, 44, TARGET_VAL(ISD::ADD),// ->48
/*     4*/  OPC_RecordChild0, // #0 = $a
/*     5*/  OPC_Scope, 9, /*->16*/ // 2 children in Scope
/*     7*/   OPC_CheckChild1Integer, 2, 
/*     9*/   OPC_MorphNodeTo1, TARGET_VAL(Toy::INC), 0,
                 MVT::i32, 1/*#Ops*/, 0, 
             // Src: (add:{ *:[i32] } GPR:{ *:[i32] }:$a, 1:{ *:[i32] }) - Complexity = 8
             // Dst: (INC:{ *:[i32] } GPR:{ *:[i32] }:$a)
/*    16*/  /*Scope*/ 30, /*->47*/
/*    17*/   OPC_RecordChild1, // #1 = $b
/*    18*/   OPC_Scope, 17, /*->37*/ // 2 children in Scope
/*    20*/    OPC_MoveChild1,
/*    21*/    OPC_CheckOpcode, TARGET_VAL(ISD::Constant),
/*    24*/    OPC_CheckPredicate, 0, // Predicate_simm8
/*    26*/    OPC_MoveParent,
/*    27*/    OPC_EmitConvertToTarget, 1,
/*    29*/    OPC_MorphNodeTo1, TARGET_VAL(Toy::ADDI), 0,
                  MVT::i32, 2/*#Ops*/, 0, 2, 
              // Src: (add:{ *:[i32] } GPR:{ *:[i32] }:$a, (imm:{ *:[i32] })<<P:Predicate_simm8>>:$b) - Complexity = 7
              // Dst: (ADDI:{ *:[i32] } GPR:{ *:[i32] }:$a, (imm:{ *:[i32] }):$b)
/*    37*/   /*Scope*/ 8, /*->46*/
/*    38*/    OPC_MorphNodeTo1, TARGET_VAL(Toy::ADD), 0,
                  MVT::i32, 2/*#Ops*/, 0, 1, 
              // Src: (add:{ *:[i32] } GPR:{ *:[i32] }:$a, GPR:{ *:[i32] }:$b) - Complexity = 3
              // Dst: (ADD:{ *:[i32] } GPR:{ *:[i32] }:$a, GPR:{ *:[i32] }:$b)
/*    46*/   0, /*End of Scope*/
/*    47*/  0, /*End of Scope*/
/*    48*/ /*SwitchOpcode*/ 12, TARGET_VAL(ISD::MUL),// ->63
/*    51*/  OPC_RecordChild0, // #0 = $a
/*    52*/  OPC_RecordChild1, // #1 = $b
/*    53*/  OPC_CheckPatternPredicate, 0, // (Subtarget->hasMul())
/*    55*/  OPC_MorphNodeTo1, TARGET_VAL(Toy::MUL), 0,
                MVT::i32, 2/*#Ops*/, 0, 1, 
            // Src: (mul:{ *:[i32] } GPR:{ *:[i32] }:$a, GPR:{ *:[i32] }:$b) - Complexity = 3
            // Dst: (MUL:{ *:[i32] } GPR:{ *:[i32] }:$a, GPR:{ *:[i32] }:$b)
/*    63*/ 0, // EndSwitchOpcode
