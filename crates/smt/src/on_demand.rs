//! Loads Z3 when it is first needed, since loading it at the start would cost every run megabytes.
//!
//! This module defines the C functions that the `z3` crate calls for us, each passing its arguments
//! on to the real one. The linker then sees no use of the library and leaves it out. A function that
//! is not listed here does no harm: Z3 is then loaded at the start after all, and these use that copy.

#![allow(non_snake_case)]

use std::ffi::{CStr, CString, c_int, c_uint, c_void};
use std::sync::OnceLock;

use z3_sys::{
    Z3_ast, Z3_config, Z3_context, Z3_error_handler, Z3_lbool, Z3_model, Z3_params, Z3_solver,
    Z3_sort, Z3_string, Z3_symbol,
};

/// Loads the library, unless that has been tried already.
pub(crate) fn load() -> Result<(), &'static String> {
    functions().map(drop)
}

fn functions() -> Result<&'static Functions, &'static String> {
    static FUNCTIONS: OnceLock<Result<Functions, String>> = OnceLock::new();
    FUNCTIONS.get_or_init(|| Functions::of(Library::find()?)).as_ref()
}

/// A handle for `dlsym`, which is never closed.
#[derive(Clone, Copy)]
struct Library(*mut c_void);

impl Library {
    /// The Z3 that the program has already, else the one that it was built with, else any.
    fn find() -> Result<Self, String> {
        let linked = Self(libc::RTLD_NEXT);
        if linked.symbol("Z3_mk_config").is_ok() {
            return Ok(linked);
        }
        Self::open(env!("Z3_LIBRARY")).or_else(|error| Self::open("libz3.so").or(Err(error)))
    }

    fn open(path: &str) -> Result<Self, String> {
        let path = CString::new(path).expect("a path has no NUL");
        // SAFETY: `path` is a C string, and Z3's initialisers ask nothing of the program.
        checked(unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_LAZY) }).map(Self)
    }

    fn symbol(self, name: &str) -> Result<*mut c_void, String> {
        let name = CString::new(name).expect("a name has no NUL");
        // SAFETY: the handle is valid for ever, and `name` is a C string.
        checked(unsafe { libc::dlsym(self.0, name.as_ptr()) })
    }
}

/// The result of the last call of the dynamic loader, or its complaint.
fn checked(result: *mut c_void) -> Result<*mut c_void, String> {
    if !result.is_null() {
        return Ok(result);
    }
    // SAFETY: a message is a C string that lasts until this thread's next call of the loader.
    let message = unsafe { libc::dlerror().as_ref().map(|text| CStr::from_ptr(text)) };
    Err(message.unwrap_or_default().to_string_lossy().into_owned())
}

macro_rules! forward {
    ($($name:ident($($argument:ident: $ty:ty),*) $(-> $result:ty)?;)*) => {
        struct Functions {
            $($name: unsafe extern "C" fn($($ty),*) $(-> $result)?,)*
        }

        // This compiles only if each signature is the one that `z3-sys` declares.
        const _: Functions = Functions { $($name: z3_sys::$name,)* };

        impl Functions {
            fn of(library: Library) -> Result<Self, String> {
                Ok(Self {$($name: {
                    type Function = unsafe extern "C" fn($($ty),*) $(-> $result)?;
                    let address = library.symbol(stringify!($name))?;
                    // SAFETY: Z3's function of this name has this signature.
                    unsafe { std::mem::transmute::<*mut c_void, Function>(address) }
                },)*})
            }
        }

        $(
            #[unsafe(no_mangle)]
            unsafe extern "C" fn $name($($argument: $ty),*) $(-> $result)? {
                let functions = functions().expect("Z3 is called only once it has loaded");
                // SAFETY: the caller meets the demands of the function that it means to call.
                unsafe { (functions.$name)($($argument),*) }
            }
        )*
    };
}

forward! {
    Z3_ast_to_string(c: Z3_context, a: Z3_ast) -> Z3_string;
    Z3_dec_ref(c: Z3_context, a: Z3_ast);
    Z3_del_config(c: Z3_config);
    Z3_del_context(c: Z3_context);
    Z3_get_ast_id(c: Z3_context, t: Z3_ast) -> c_uint;
    Z3_get_sort(c: Z3_context, a: Z3_ast) -> Option<Z3_sort>;
    Z3_inc_ref(c: Z3_context, a: Z3_ast);
    Z3_interrupt(c: Z3_context);
    Z3_is_eq_sort(c: Z3_context, s1: Z3_sort, s2: Z3_sort) -> bool;
    Z3_mk_add(c: Z3_context, n: c_uint, args: *const Z3_ast) -> Option<Z3_ast>;
    Z3_mk_and(c: Z3_context, n: c_uint, args: *const Z3_ast) -> Option<Z3_ast>;
    Z3_mk_config() -> Option<Z3_config>;
    Z3_mk_const(c: Z3_context, s: Z3_symbol, ty: Z3_sort) -> Option<Z3_ast>;
    Z3_mk_context_rc(c: Z3_config) -> Option<Z3_context>;
    Z3_mk_eq(c: Z3_context, l: Z3_ast, r: Z3_ast) -> Option<Z3_ast>;
    Z3_mk_false(c: Z3_context) -> Option<Z3_ast>;
    Z3_mk_ge(c: Z3_context, t1: Z3_ast, t2: Z3_ast) -> Option<Z3_ast>;
    Z3_mk_gt(c: Z3_context, t1: Z3_ast, t2: Z3_ast) -> Option<Z3_ast>;
    Z3_mk_int2real(c: Z3_context, t1: Z3_ast) -> Option<Z3_ast>;
    Z3_mk_int_sort(c: Z3_context) -> Option<Z3_sort>;
    Z3_mk_int_symbol(c: Z3_context, i: c_int) -> Option<Z3_symbol>;
    Z3_mk_is_int(c: Z3_context, t1: Z3_ast) -> Option<Z3_ast>;
    Z3_mk_le(c: Z3_context, t1: Z3_ast, t2: Z3_ast) -> Option<Z3_ast>;
    Z3_mk_lt(c: Z3_context, t1: Z3_ast, t2: Z3_ast) -> Option<Z3_ast>;
    Z3_mk_mul(c: Z3_context, n: c_uint, args: *const Z3_ast) -> Option<Z3_ast>;
    Z3_mk_not(c: Z3_context, a: Z3_ast) -> Option<Z3_ast>;
    Z3_mk_numeral(c: Z3_context, numeral: Z3_string, ty: Z3_sort) -> Option<Z3_ast>;
    Z3_mk_or(c: Z3_context, n: c_uint, args: *const Z3_ast) -> Option<Z3_ast>;
    Z3_mk_params(c: Z3_context) -> Option<Z3_params>;
    Z3_mk_real_sort(c: Z3_context) -> Option<Z3_sort>;
    Z3_mk_solver(c: Z3_context) -> Option<Z3_solver>;
    Z3_mk_string_symbol(c: Z3_context, s: Z3_string) -> Option<Z3_symbol>;
    Z3_mk_true(c: Z3_context) -> Option<Z3_ast>;
    Z3_model_dec_ref(c: Z3_context, m: Z3_model);
    Z3_model_eval(c: Z3_context, m: Z3_model, t: Z3_ast, complete: bool, v: *mut Z3_ast) -> bool;
    Z3_model_inc_ref(c: Z3_context, m: Z3_model);
    Z3_params_dec_ref(c: Z3_context, p: Z3_params);
    Z3_params_inc_ref(c: Z3_context, p: Z3_params);
    Z3_params_set_bool(c: Z3_context, p: Z3_params, k: Z3_symbol, v: bool);
    Z3_params_set_uint(c: Z3_context, p: Z3_params, k: Z3_symbol, v: c_uint);
    Z3_set_error_handler(c: Z3_context, h: Z3_error_handler);
    Z3_solver_assert(c: Z3_context, s: Z3_solver, a: Z3_ast);
    Z3_solver_check(c: Z3_context, s: Z3_solver) -> Z3_lbool;
    Z3_solver_dec_ref(c: Z3_context, s: Z3_solver);
    Z3_solver_get_model(c: Z3_context, s: Z3_solver) -> Option<Z3_model>;
    Z3_solver_get_reason_unknown(c: Z3_context, s: Z3_solver) -> Z3_string;
    Z3_solver_inc_ref(c: Z3_context, s: Z3_solver);
    Z3_solver_pop(c: Z3_context, s: Z3_solver, n: c_uint);
    Z3_solver_push(c: Z3_context, s: Z3_solver);
    Z3_solver_set_params(c: Z3_context, s: Z3_solver, p: Z3_params);
    Z3_sort_to_ast(c: Z3_context, s: Z3_sort) -> Option<Z3_ast>;
    Z3_sort_to_string(c: Z3_context, s: Z3_sort) -> Z3_string;
}
