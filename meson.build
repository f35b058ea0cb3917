project(
  'vcfast', 'c', 'cython',
  meson_version: '>=1.4',
  default_options: ['c_std=c11', 'buildtype=release'],
)
py = import('python').find_installation(pure: false)
cc = meson.get_compiler('c')
cython = meson.get_compiler('cython')

# Fused multiply-add gives other bits on other processors, so only a loop that asks for it gets it.
add_project_arguments(
  cc.get_supported_arguments('-ffp-contract=off', '-fno-math-errno'),
  language: 'c',
)
add_project_arguments(
  '-Xboundscheck=False', '-Xwraparound=False', '-Xcdivision=True',
  '-Xinitializedcheck=False', '-Xautotestdict=False', '-Xfreethreading_compatible=True',
  language: 'cython',
)

# SciPy may be built with 64-bit integers for BLAS. From 1.18 on, it names their type.
blas_int = 'from scipy.linalg.cython_blas cimport blas_int'
configure_file(
  input: 'src/blas_types.pxd.in',
  output: 'blas_types.pxd',
  configuration: {'BLAS_INT': cython.compiles(blas_int) ? blas_int : 'ctypedef int blas_int'},
)
add_project_arguments('-I' + meson.current_build_dir(), language: 'cython')

if cc.get_id() not in ['gcc', 'clang', 'clang-cl', 'intel-llvm']
  error('vcfast needs GCC or Clang, for their vector types: name one in the variable CC')
endif

if host_machine.system() == 'windows'  # so that a wheel needs none of the compiler's libraries
  add_project_link_arguments(cc.get_supported_link_arguments('-static'), language: 'c')
endif

# The inner loops are compiled once for each path, and src/simd/loops.h picks one at run time.
loops = files(
  'src/simd/area.c', 'src/simd/billiards.c', 'src/simd/dense.c', 'src/simd/features.c',
  'src/simd/forest.c', 'src/simd/histograms.c', 'src/simd/householder.c', 'src/simd/losses.c',
  'src/simd/panels.c', 'src/simd/perceptron.c', 'src/simd/products.c', 'src/simd/rows.c',
  'src/simd/scores.c', 'src/simd/singles.c', 'src/simd/uniform.c',
)
paths = {'baseline': ['-DPATH_LANES=2']}
variants = []
dispatch = []
if host_machine.cpu_family() == 'x86_64' and cc.get_argument_syntax() == 'gcc'
  avx2 = ['-mavx2', '-mfma', '-mbmi2']
  if host_machine.system() == 'windows'  # GCC does not align its stack for vectors (its bug 54412)
    avx2 += cc.get_supported_arguments('-Wa,-muse-unaligned-vector-move')
  endif
  emulated = get_option('emulate_avx512')
  simde = ['-DSIMDE_ENABLE_NATIVE_ALIASES', '-includesimde/x86/avx512.h', '-Wno-psabi']
  paths += {
    'avx2': ['-DPATH_LANES=4', avx2],
    'avx512': ['-DPATH_LANES=8', avx2, emulated ? simde : ['-mavx512dq', '-mavx512vl']],
  }
  dispatch += '-DHAVE_X86_PATHS'
  variants += static_library('path', 'src/simd/path.c', c_args: emulated ? '-DEMULATE_AVX512' : [])
endif
foreach path, flags : paths
  variants += static_library(path, loops, c_args: ['-DPATH=' + path, flags])
endforeach

# Cython's code for memory views is built once. In each kernel, it would double the time to build.
views = custom_target(
  output: '_views.c',
  command: [
    cython.cmd_array(), '-3', '-Xfreethreading_compatible=True', '--generate-shared=@OUTPUT@',
  ],
)
py.extension_module('_views', views, subdir: 'vcfast/_kernels', install: true)

foreach kernel : [
  'svm', 'soft_margin', 'logistic', 'least_squares', 'span', 'gibbs', 'perceptron', 'draws',
  'sampling', 'scoring', 'metrics', 'features', 'area', 'volume', 'boxes', 'margins',
  'one_inclusion', 'ranks', 'forest', 'boosting', 'erm', 'counts', 'lifeline', 'category',
]
  py.extension_module(
    kernel, 'src' / kernel + '.pyx',
    cython_args: '--shared=vcfast._kernels._views',
    c_args: dispatch,
    link_with: variants,
    include_directories: 'src',
    dependencies: cc.find_library('m', required: false),
    subdir: 'vcfast/_kernels',
    install: true,
  )
endforeach

# Meson has no pattern for folders to leave out, so ask Python for the caches.
caches = run_command(
  py, '-c',
  'import glob; print(*glob.glob("**/__pycache__", root_dir="vcfast", recursive=True))',
  check: true,
)
install_subdir(
  'vcfast',
  install_dir: py.get_install_dir(),
  install_tag: 'python-runtime',
  exclude_directories: caches.stdout().split(),
)
