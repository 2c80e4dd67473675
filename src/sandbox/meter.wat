;; Counts the sandbox's steps, and traps when none are left.
;;
;; MiniJinja's fuel counts a template's instructions, but a single one can take hours, such as a
;; comparison of two lists that each hold another twice, 60 deep. So the build has every function
;; and every loop call this one.
(module
  (global $left (export "steps_left") (mut i32) (i32.const 0))
  (func (export "log_execution") (param i32)
    (if (i32.eqz (global.get $left)) (then unreachable))
    (global.set $left (i32.sub (global.get $left) (i32.const 1)))))
