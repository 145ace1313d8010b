// A row also stands for an operator's variants: in place, `_copy` and `_foreach_`. What an operator
// writes, aliases and takes by default is in its schema; kAliases is for what that leaves unsaid.

#include "dialects/torch.h"
#include "dialects/torch_work.h"

namespace irlens::dialects {
namespace aten_table {
namespace {

using enum OperatorKind;

Work recurrent_pair(const Call& call) { return recurrent(call, {1, 2}); }

constexpr Row kRows[] = {
    {convolution, "_convolution convolution convolution_overrideable", 0, torch_work::general_conv},
    {convolution,
     "_conv_depthwise2d _convolution_mode _mps_convolution _nnpack_spatial_convolution "
     "_slow_conv2d_forward conv1d conv2d conv3d conv_depthwise3d cudnn_convolution "
     "cudnn_convolution_add_relu cudnn_convolution_relu miopen_convolution "
     "miopen_convolution_add_relu miopen_convolution_relu miopen_depthwise_convolution "
     "mkldnn_convolution slow_conv3d slow_conv3d_forward slow_conv_dilated2d slow_conv_dilated3d "
     "thnn_conv2d",
     0, torch_work::conv},
    {convolution,
     "_mps_convolution_transpose=conv_transpose conv_transpose1d=conv_transpose "
     "conv_transpose2d=conv_transpose conv_transpose3d=conv_transpose "
     "cudnn_convolution_transpose=conv_transpose miopen_convolution_transpose=conv_transpose "
     "slow_conv_transpose2d=conv_transpose slow_conv_transpose3d=conv_transpose",
     0, torch_work::conv_transpose},
    {convolution, "conv_tbc", 0, torch_work::conv_tbc},
    {convolution, "convolution_backward=conv_backward", 0, torch_work::conv_backward},
    {convolution,
     "_convolution_double_backward _slow_conv2d_backward conv_tbc_backward "
     "convolution_backward_overrideable mps_convolution_backward "
     "mps_convolution_transpose_backward",
     0, no_formula},
    {matmul, "_int_mm bmm dot linalg_matmul matmul mm mv vdot", 0, torch_work::mm},
    {matmul,
     "_dyn_quant_matmul_4bit _mixed_dtypes_linear _weight_int4pack_mm _weight_int4pack_mm_for_cpu "
     "_weight_int4pack_mm_with_scales_and_zeros _weight_int8pack_mm "
     "_wrapped_quantized_linear_prepacked "
     "fbgemm_linear_fp16_weight fbgemm_linear_fp16_weight_fp32_activation "
     "fbgemm_linear_int8_weight "
     "fbgemm_linear_int8_weight_fp32_activation inner linear mkldnn_linear",
     0, torch_work::linear},
    {matmul, "_addmm_activation addmm addmv baddbmm", 0, torch_work::addmm},
    {matmul, "addbmm", 0, torch_work::addbmm},
    {matmul, "_scaled_mm _scaled_mm_v2", 0, torch_work::scaled_mm},
    {matmul, "_grouped_mm=grouped_matmul", 0, torch_work::grouped_mm},
    {matmul, "addr=outer ger=outer kron=outer outer=outer", 0, torch_work::outer},
    {matmul, "tensordot", 0, torch_work::tensordot},
    {matmul, "einsum=einsum", kAliases, torch_work::einsum},
    {matmul, "gru lstm rnn_relu=rnn rnn_tanh=rnn", 0, torch_work::rnn},
    {matmul, "gru_cell=gru lstm_cell=lstm rnn_relu_cell=rnn rnn_tanh_cell=rnn", 0,
     torch_work::rnn_cell},
    {matmul, "mkldnn_rnn_layer=rnn", 0, recurrent_pair},
    {matmul,
     "_compute_linear_combination _cslt_sparse_mm _cslt_sparse_mm_search _cudnn_rnn=rnn "
     "_cudnn_rnn_backward _lstm_mps=lstm _scaled_addmm _scaled_grouped_mm _scaled_grouped_mm_v2 "
     "_sparse_addmm _sparse_mm _sparse_mm_reduce_impl _sparse_mm_reduce_impl_backward "
     "_sparse_semi_structured_addmm _sparse_semi_structured_linear _sparse_semi_structured_mm "
     "_sparse_sparse_matmul _trilinear bilinear chain_matmul hspmm linalg_matrix_power "
     "linalg_multi_dot linalg_vecdot linear_backward lstm_mps_backward matmul_backward "
     "matrix_power "
     "miopen_rnn=rnn miopen_rnn_backward mkldnn_linear_backward mkldnn_linear_backward_input "
     "mkldnn_linear_backward_weights mkldnn_rnn_layer_backward quantized_gru=gru "
     "quantized_gru_cell=gru quantized_lstm=lstm quantized_lstm_cell=lstm "
     "quantized_rnn_relu_cell=rnn "
     "quantized_rnn_tanh_cell=rnn smm sparse_sampled_addmm sspaddmm",
     0, no_formula},
    {attention,
     "_scaled_dot_product_attention_math _scaled_dot_product_attention_math_for_mps "
     "_scaled_dot_product_cudnn_attention _scaled_dot_product_efficient_attention "
     "_scaled_dot_product_flash_attention _scaled_dot_product_flash_attention_for_cpu "
     "_scaled_dot_product_fused_attention_overrideable scaled_dot_product_attention",
     0, torch_work::sdpa},
    {attention,
     "_scaled_dot_product_cudnn_attention_backward=attention_backward "
     "_scaled_dot_product_efficient_attention_backward=attention_backward "
     "_scaled_dot_product_flash_attention_backward=attention_backward "
     "_scaled_dot_product_flash_attention_for_cpu_backward=attention_backward "
     "_scaled_dot_product_fused_attention_overrideable_backward=attention_backward",
     0, torch_work::sdpa_backward},
    {attention, "_native_multi_head_attention _triton_multi_head_attention", 0,
     torch_work::native_multi_head_attention},
    {attention, "_transformer_encoder_layer_fwd", 0, torch_work::encoder_layer},
    // These may take sequences of several lengths.
    {attention,
     "_cudnn_attention_backward _cudnn_attention_forward "
     "_cudnn_attention_forward_no_dropout_inplace "
     "_efficient_attention_backward _efficient_attention_forward _flash_attention_backward "
     "_flash_attention_forward _flash_attention_forward_no_dropout_inplace "
     "_triton_scaled_dot_attention",
     0, no_formula},
    // Factorizations, Fourier transforms, and what runs matrix products inside.
    {other,
     "_cdist_backward _cdist_forward _cholesky_solve_helper _euclidean_dist _fft_c2c _fft_c2r "
     "_fft_r2c _linalg_det _linalg_eigh _linalg_eigvals _linalg_slogdet _linalg_solve_ex "
     "_linalg_svd _lu_with_info _spsolve affine_grid_generator affine_grid_generator_backward "
     "cdist cholesky_inverse cholesky_solve corrcoef cov cudnn_affine_grid_generator "
     "cudnn_affine_grid_generator_backward det fft_fft fft_fft2 fft_fftn fft_hfft fft_hfft2 "
     "fft_hfftn fft_ifft fft_ifft2 fft_ifftn fft_ihfft fft_ihfft2 fft_ihfftn fft_irfft "
     "fft_irfft2 fft_irfftn fft_rfft fft_rfft2 fft_rfftn geqrf inverse istft linalg_cholesky "
     "linalg_cholesky_ex linalg_cond linalg_det linalg_eig linalg_eigh linalg_eigvals "
     "linalg_eigvalsh linalg_householder_product linalg_inv linalg_inv_ex linalg_ldl_factor "
     "linalg_ldl_factor_ex linalg_ldl_solve linalg_lstsq linalg_lu linalg_lu_factor "
     "linalg_lu_factor_ex linalg_lu_solve linalg_matrix_exp linalg_matrix_rank "
     "linalg_matrix_sqrth linalg_pinv linalg_polar linalg_qr linalg_slogdet linalg_solve "
     "linalg_solve_ex linalg_solve_triangular linalg_svd linalg_svdvals linalg_tensorinv "
     "linalg_tensorsolve logdet lu_solve matrix_exp matrix_exp_backward nuclear_norm orgqr ormqr "
     "pinverse slogdet stft svd triangular_solve",
     0, no_formula},
    {activation,
     "_log_softmax _prelu_kernel=prelu _safe_softmax=softmax _softmax celu clamp clamp_max=clamp "
     "clamp_min=clamp clip=clamp elu erf gelu glu hardshrink hardsigmoid hardswish hardtanh=clamp "
     "leaky_relu log_sigmoid log_sigmoid_forward log_softmax mish prelu relu relu6 rrelu selu "
     "sigmoid "
     "silu softmax softplus softshrink tanh threshold"},
    {activation,
     "_add_relu _log_softmax_backward_data _masked_softmax _masked_softmax_backward "
     "_prelu_kernel_backward _softmax_backward_data elu_backward gelu_backward glu_backward "
     "glu_backward_jvp glu_jvp hardshrink_backward hardsigmoid_backward hardswish_backward "
     "hardtanh_backward infinitely_differentiable_gelu_backward leaky_relu_backward "
     "log_sigmoid_backward mish_backward rrelu_with_noise rrelu_with_noise_backward "
     "rrelu_with_noise_functional sigmoid_backward silu_backward softplus_backward "
     "softshrink_backward special_log_softmax special_softmax tanh_backward threshold_backward"},
    {normalization,
     "_batch_norm_no_update=batch_norm _native_batch_norm_legit=batch_norm "
     "_native_batch_norm_legit_functional=batch_norm "
     "_native_batch_norm_legit_no_training=batch_norm "
     "batch_norm cudnn_batch_norm=batch_norm layer_norm native_batch_norm=batch_norm "
     "native_layer_norm=layer_norm"},
    {normalization,
     "alpha_dropout dropout feature_alpha_dropout feature_dropout native_dropout=dropout",
     kAliases},
    {normalization,
     "_batch_norm_impl_index _batch_norm_impl_index_backward _batch_norm_with_update "
     "_batch_norm_with_update_functional _cudnn_init_dropout_state _fill_mem_eff_dropout_mask_ "
     "_fused_dropout _fused_rms_norm _fused_rms_norm_backward _weight_norm "
     "_weight_norm_differentiable_backward _weight_norm_interface "
     "_weight_norm_interface_backward batch_norm_backward batch_norm_backward_elemt "
     "batch_norm_backward_reduce batch_norm_elemt batch_norm_gather_stats "
     "batch_norm_gather_stats_with_counts batch_norm_stats batch_norm_update_stats "
     "cudnn_batch_norm_backward embedding_renorm group_norm instance_norm miopen_batch_norm "
     "miopen_batch_norm_backward native_batch_norm_backward native_dropout_backward "
     "native_group_norm native_group_norm_backward native_layer_norm_backward "
     "quantized_batch_norm renorm rms_norm"},
    {reduction,
     "avg_pool1d=avg_pool avg_pool2d=avg_pool avg_pool3d=avg_pool max_pool1d=max_pool "
     "max_pool1d_with_indices=max_pool max_pool2d=max_pool max_pool2d_with_indices=max_pool "
     "max_pool3d=max_pool max_pool3d_with_indices=max_pool"},
    {reduction,
     "_adaptive_avg_pool2d _adaptive_avg_pool2d_backward _adaptive_avg_pool3d "
     "_adaptive_avg_pool3d_backward _aminmax _ctc_loss _ctc_loss_backward _cudnn_ctc_loss "
     "_cummax_helper _cummin_helper _embedding_bag _embedding_bag_backward "
     "_embedding_bag_dense_backward _embedding_bag_forward_only "
     "_embedding_bag_per_sample_weights_backward _foreach_powsum _histogramdd_bin_edges "
     "_histogramdd_from_bin_cts _histogramdd_from_bin_tensors _logcumsumexp _pdist_backward "
     "_pdist_forward _segment_reduce_backward adaptive_avg_pool1d adaptive_avg_pool2d "
     "adaptive_avg_pool3d adaptive_avg_pool3d_backward adaptive_max_pool1d adaptive_max_pool2d "
     "adaptive_max_pool2d_backward adaptive_max_pool3d adaptive_max_pool3d_backward all allclose "
     "amax amin aminmax any argmax argmin argsort avg_pool2d_backward avg_pool3d_backward "
     "binary_cross_entropy binary_cross_entropy_backward binary_cross_entropy_with_logits "
     "bincount cosine_embedding_loss cosine_similarity count_nonzero cross_entropy_loss ctc_loss "
     "cummax cummaxmin_backward cummin cumprod cumprod_backward cumsum cumulative_trapezoid dist "
     "embedding_bag equal fractional_max_pool2d fractional_max_pool2d_backward "
     "fractional_max_pool3d fractional_max_pool3d_backward frobenius_norm hinge_embedding_loss "
     "histc histogram histogramdd huber_loss huber_loss_backward kl_div kthvalue l1_loss "
     "linalg__powsum linalg_matrix_norm linalg_norm linalg_vector_norm logcumsumexp logsumexp "
     "margin_ranking_loss max max_pool2d_backward max_pool2d_with_indices_backward "
     "max_pool3d_with_indices_backward max_unpool2d max_unpool3d mean median min miopen_ctc_loss "
     "mkldnn_adaptive_avg_pool2d mkldnn_adaptive_avg_pool2d_backward mkldnn_max_pool2d "
     "mkldnn_max_pool2d_backward mkldnn_max_pool3d mkldnn_max_pool3d_backward mode mse_loss "
     "mse_loss_backward msort multi_margin_loss multi_margin_loss_backward "
     "multilabel_margin_loss multilabel_margin_loss_backward multilabel_margin_loss_forward "
     "nanmean nanmedian nanquantile nansum native_norm nll_loss nll_loss2d nll_loss2d_backward "
     "nll_loss2d_forward nll_loss_backward nll_loss_forward nll_loss_nd norm norm_except_dim "
     "pairwise_distance pdist poisson_nll_loss prod quantile quantized_max_pool1d "
     "quantized_max_pool2d quantized_max_pool3d segment_reduce smooth_l1_loss "
     "smooth_l1_loss_backward soft_margin_loss soft_margin_loss_backward sort std std_mean sum "
     "topk trace trace_backward trapezoid trapz triplet_margin_loss var var_mean"},
    {elementwise,
     "__and__ __or__ __xor__ add bitwise_and bitwise_or bitwise_xor eq fmax fmin logical_and "
     "logical_or logical_xor maximum minimum mul multiply=mul ne not_equal",
     kCommutes},
    {elementwise, "divide=div negative=neg subtract=sub true_divide=div"},
    {elementwise,
     "__iand__ __ilshift__ __ior__ __irshift__ __ixor__ __lshift__ __rshift__ _conj_physical "
     "_masked_scale abs absolute acos acosh addcdiv addcmul angle arccos arccosh arcsin arcsinh "
     "arctan arctan2 arctanh asin asinh atan atan2 atanh bitwise_left_shift bitwise_not "
     "bitwise_right_shift ceil complex conj_physical copysign cos cosh cross deg2rad diff "
     "digamma div erfc erfinv exp exp2 expm1 fill fix float_power floor floor_divide fmod frac "
     "frexp gcd ge gradient greater greater_equal gt heaviside hypot i0 igamma igammac isclose "
     "isfinite isin isinf isnan isneginf isposinf isreal lcm ldexp le lerp less less_equal "
     "lgamma linalg_cross log log10 log1p log2 logaddexp logaddexp2 logical_not logit "
     "logit_backward lt masked_fill mvlgamma nan_to_num neg nextafter polar polygamma positive "
     "pow rad2deg reciprocal remainder round rsqrt rsub sgn sign signbit sin sinc sinh "
     "special_airy_ai special_bessel_j0 special_bessel_j1 special_bessel_y0 special_bessel_y1 "
     "special_chebyshev_polynomial_t special_chebyshev_polynomial_u "
     "special_chebyshev_polynomial_v special_chebyshev_polynomial_w special_digamma special_entr "
     "special_erf special_erfc special_erfcx special_erfinv special_exp2 special_expit "
     "special_expm1 special_gammainc special_gammaincc special_gammaln "
     "special_hermite_polynomial_h special_hermite_polynomial_he special_i0 special_i0e "
     "special_i1 special_i1e special_laguerre_polynomial_l special_legendre_polynomial_p "
     "special_log1p special_log_ndtr special_logit special_logsumexp special_modified_bessel_i0 "
     "special_modified_bessel_i1 special_modified_bessel_k0 special_modified_bessel_k1 "
     "special_multigammaln special_ndtr special_ndtri special_polygamma special_psi "
     "special_round special_scaled_modified_bessel_k0 special_scaled_modified_bessel_k1 "
     "special_shifted_chebyshev_polynomial_t special_shifted_chebyshev_polynomial_u "
     "special_shifted_chebyshev_polynomial_v special_shifted_chebyshev_polynomial_w special_sinc "
     "special_spherical_bessel_j0 special_xlog1py special_xlogy special_zeta sqrt square sub tan "
     "trunc where xlogy zero"},
    {layout,
     "alias=identity clone=identity contiguous=identity detach=identity flatten=reshape "
     "lift_fresh=identity permute=transpose reshape squeeze=reshape t=transpose transpose "
     "unflatten=reshape unsqueeze=reshape view=reshape"},
    {layout,
     "_unsafe_view=reshape atleast_1d atleast_2d atleast_3d broadcast_tensors cartesian_prod data "
     "lift "
     "meshgrid reshape_as=reshape sum_to_size view_as=reshape",
     kAliases},
    {layout, "set set_data shallow_copy_data_", kAliases | kMayHaveEffects},
    {layout,
     "__interpolate __upsample __upsample_bilinear __upsample_nearest _add_batch_dim _conj "
     "_copy_from _copy_from_and_resize _lazy_clone _mkldnn_reshape _mkldnn_transpose _neg_view "
     "_remove_batch_dim _reshape_alias _reshape_copy _reshape_from_tensor _resize_output "
     "_upsample_bicubic2d_aa _upsample_bicubic2d_aa_backward _upsample_bilinear2d_aa "
     "_upsample_bilinear2d_aa_backward _upsample_lanczos2d_aa _upsample_lanczos2d_aa_backward "
     "_upsample_nearest_exact1d _upsample_nearest_exact1d_backward _upsample_nearest_exact2d "
     "_upsample_nearest_exact2d_backward _upsample_nearest_exact3d "
     "_upsample_nearest_exact3d_backward adjoint as_strided broadcast_to channel_shuffle col2im "
     "conj copy expand expand_as flatten_dense_tensors flip fliplr flipud im2col imag mH mT "
     "matrix_H moveaxis movedim native_channel_shuffle numpy_T pixel_shuffle pixel_unshuffle "
     "ravel real repeat repeat_interleave resize resize_as resolve_conj resolve_neg roll rot90 "
     "swapaxes swapdims tile unflatten_dense_tensors unfold unfold_backward upsample_bicubic2d "
     "upsample_bicubic2d_backward upsample_bilinear2d upsample_bilinear2d_backward "
     "upsample_linear1d upsample_linear1d_backward upsample_nearest1d "
     "upsample_nearest1d_backward upsample_nearest2d upsample_nearest2d_backward "
     "upsample_nearest3d upsample_nearest3d_backward upsample_trilinear3d "
     "upsample_trilinear3d_backward view_as_complex view_as_real"},
    {indexing, "cat=concat concat concatenate=concat constant_pad_nd=pad"},
    {indexing, "__getitem__ unsafe_chunk unsafe_split unsafe_split_with_sizes", kAliases},
    {indexing,
     "_cat_nop _chunk_cat _grid_sampler_2d_cpu_fallback _grid_sampler_2d_cpu_fallback_backward "
     "_index_put_impl _indices _pad_circular _pad_enum _pad_packed_sequence _select_copy_nop "
     "_slice_copy_nop _spdiags _stack _unique _unique2 _unsafe_index _unsafe_index_put "
     "_unsafe_masked_index _unsafe_masked_index_put_accumulate _values argwhere "
     "as_strided_scatter block_diag bucketize ccol_indices chunk col_indices column_stack "
     "combinations crow_indices cudnn_grid_sampler cudnn_grid_sampler_backward diag diag_embed "
     "diagflat diagonal diagonal_backward diagonal_scatter dsplit dstack embedding "
     "embedding_backward embedding_dense_backward fill_diagonal_ gather gather_backward "
     "grid_sampler grid_sampler_2d grid_sampler_2d_backward grid_sampler_3d "
     "grid_sampler_3d_backward hsplit hstack index index_add index_fill index_put index_reduce "
     "index_select index_select_backward indices linalg_diagonal masked_scatter "
     "masked_scatter_backward masked_select masked_select_backward narrow "
     "nested_to_padded_tensor nonzero nonzero_numpy nonzero_static one_hot pad pad_sequence put "
     "reflection_pad1d reflection_pad1d_backward reflection_pad2d reflection_pad2d_backward "
     "reflection_pad3d reflection_pad3d_backward replication_pad1d replication_pad1d_backward "
     "replication_pad2d replication_pad2d_backward replication_pad3d replication_pad3d_backward "
     "row_indices row_stack scatter scatter_add scatter_reduce searchsorted select "
     "select_backward select_scatter slice slice_backward slice_inverse slice_scatter split "
     "split_with_sizes stack take take_along_dim tensor_split tril tril_indices triu "
     "triu_indices unbind unique_consecutive unique_dim unique_dim_consecutive "
     "value_selecting_reduction_backward values vsplit vstack"},
    {shape,
     "_shape_as_tensor dim numel size stride sym_numel sym_size sym_storage_offset sym_stride",
     kReadsShapes},
    {shape,
     "_dim_arange _dirichlet_grad _efficientzerotensor _empty_affine_quantized "
     "_empty_per_channel_affine_quantized _local_scalar_dense _new_zeros_with_same_feature_meta "
     "_sample_dirichlet _standard_gamma _standard_gamma_grad arange bartlett_window bernoulli "
     "binomial blackman_window cauchy dense_dim empty empty_like empty_permuted empty_quantized "
     "empty_strided exponential eye fft_fftfreq fft_rfftfreq from_file full full_like geometric "
     "hamming_window hann_window item kaiser_window linalg_vander linspace log_normal logspace "
     "multinomial new_empty new_empty_strided new_full new_ones new_zeros normal "
     "normal_functional ones ones_like poisson rand rand_like randint randint_like randn "
     "randn_like random randperm range scalar_tensor storage_offset uniform vander zeros "
     "zeros_like"},
    {conversion,
     "_to_copy=cast dequantize quantize_per_channel=quantize quantize_per_tensor=quantize"},
    {conversion,
     "_autocast_to_full_precision _autocast_to_reduced_precision as_tensor cpu cuda to=cast "
     "to_dense type_as=cast",
     kAliases},
    {conversion,
     "Bool Complex ComplexImplicit Float FloatImplicit Int IntImplicit ScalarImplicit _cast_Byte "
     "_cast_Char _cast_Double _cast_Float _cast_Half _cast_Int _cast_Long _cast_Short "
     "_choose_qparams_per_tensor _convert_weight_to_int4pack _convert_weight_to_int4pack_for_cpu "
     "_cudnn_rnn_flatten_weight _dyn_quant_pack_4bit_weight "
     "_fake_quantize_learnable_per_channel_affine "
     "_fake_quantize_learnable_per_channel_affine_backward "
     "_fake_quantize_learnable_per_tensor_affine "
     "_fake_quantize_learnable_per_tensor_affine_backward "
     "_fake_quantize_per_tensor_affine_cachemask_tensor_qparams "
     "_make_per_channel_quantized_tensor _make_per_tensor_quantized_tensor _pack_padded_sequence "
     "_pack_padded_sequence_backward _pin_memory _saturate_weight_to_fp16 _to_cpu _to_dense "
     "_wrapped_linear_prepack chalf choose_qparams_optimized fake_quantize_per_channel_affine "
     "fake_quantize_per_channel_affine_cachemask "
     "fake_quantize_per_channel_affine_cachemask_backward fake_quantize_per_tensor_affine "
     "fake_quantize_per_tensor_affine_cachemask "
     "fake_quantize_per_tensor_affine_cachemask_backward fbgemm_linear_quantize_weight "
     "fbgemm_pack_gemm_matrix_fp16 fbgemm_pack_quantized_matrix fused_moving_avg_obs_fake_quant "
     "int_repr mkldnn_reorder_conv2d_weight mkldnn_reorder_conv3d_weight pin_memory "
     "q_per_channel_axis q_per_channel_scales q_per_channel_zero_points q_scale q_zero_point "
     "qscheme quantize_per_tensor_dynamic to_dense_backward to_mkldnn to_mkldnn_backward "
     "to_padded_tensor"},
    {other, "_backward backward grad", kHasEffects, hidden_work},
    {other,
     "_functional_assert_async _functional_assert_scalar _functional_sym_constrain_range "
     "_functional_sym_constrain_range_for_size manual_seed seed wait",
     kHasEffects},
    // TorchScript's own, for lists, strings and the like.
    {other,
     "Delete Generator Size __contains__ __derive_index __is__ __isnot__ __not__ __range_length "
     "__round_to_zero_floordiv _get_cpu_capability _get_tracing_state _grad_sum_to_size "
     "_infer_size _is_tracing _list_to_tensor _ncf_unsqueeze _ncf_view "
     "_no_grad_embedding_renorm_ _no_grad_fill_ _no_grad_normal_ _no_grad_uniform_ "
     "_no_grad_zero_ _pack_sequence _set_item _size_if_not_equal _tensor_to_list "
     "_unwrap_optional append bin broadcast_shapes capitalize center chr clear "
     "confirmed_by_owner count degrees device dict dist_backward divmod element_size endswith "
     "expandtabs extend fabs factorial find floordiv format gamma get get_autocast_dtype "
     "has_torch_function hash hex initial_seed insert is_autocast_cpu_enabled "
     "is_autocast_enabled is_grad_enabled is_non_overlapping_and_dense is_owner is_scripting "
     "is_strides_like_format isalnum isalpha isdecimal isdigit isidentifier islower isnumeric "
     "isprintable isspace istitle isupper items join keys len list ljust local_value lower "
     "lstrip mathremainder modf oct ord owner owner_name partition percentFormat pop popitem "
     "radians remove replace reverse rfind rindex rjust rpartition rsplit rstrip save "
     "set_grad_enabled setdefault sorted splitlines startswith str strip swapcase tensor title "
     "to_here update upper warn zfill",
     kAliases},
    {other,
     "_amp_foreach_non_finite_check_and_unscale _amp_update_scale _assert_async _assert_scalar "
     "_assert_tensor_metadata _coalesce _coalesced _convert_indices_from_coo_to_csr "
     "_convert_indices_from_csr_to_coo _cslt_compress _cufft_clear_plan_cache "
     "_cufft_get_plan_cache_max_size _cufft_get_plan_cache_size _cufft_set_plan_cache_max_size "
     "_debug_has_internal_overlap _dimI _dimV _embedding_bag_sparse_backward _foobar "
     "_fused_adagrad _fused_adam _fused_adamw _fused_moving_avg_obs_fq_helper "
     "_fused_moving_avg_obs_fq_helper_functional _fused_sdp_choice _fused_sgd _fw_primal "
     "_gather_sparse_backward _has_compatible_shallow_copy_type _has_same_storage_numel "
     "_is_all_true _is_any_true _is_zerotensor _jagged_to_padded_dense_forward "
     "_linalg_check_errors _make_dep_token _make_dual _nested_compute_contiguous_strides_offsets "
     "_nested_from_padded _nested_from_padded_and_nested_example _nested_from_padded_tensor "
     "_nested_get_jagged_dummy _nested_get_lengths _nested_get_max_seqlen _nested_get_min_seqlen "
     "_nested_get_offsets _nested_get_ragged_idx _nested_get_values _nested_select_backward "
     "_nested_sum_backward _nested_tensor_from_mask _nested_tensor_from_mask_left_aligned "
     "_nested_tensor_from_tensor_list _nested_tensor_size _nested_tensor_softmax_with_shape "
     "_nested_tensor_storage_offsets _nested_tensor_strides _nested_view_from_buffer "
     "_nested_view_from_jagged _nnpack_available _nnz _padded_dense_to_jagged_forward "
     "_philox_key_fold_in _philox_key_split _philox_normal _philox_randint _philox_uniform "
     "_print _propagate_xla_data _rowwise_prune _sobol_engine_draw _sobol_engine_ff_ "
     "_sobol_engine_initialize_state_ _sobol_engine_scramble_ _sparse_broadcast_to "
     "_sparse_bsc_tensor_unsafe _sparse_bsr_tensor_unsafe _sparse_compressed_tensor_unsafe "
     "_sparse_compressed_tensor_with_dims _sparse_coo_tensor_unsafe _sparse_coo_tensor_with_dims "
     "_sparse_coo_tensor_with_dims_and_tensors _sparse_csc_tensor_unsafe _sparse_csr_prod "
     "_sparse_csr_sum _sparse_csr_tensor_unsafe _sparse_log_softmax "
     "_sparse_log_softmax_backward_data _sparse_mask_projection _sparse_semi_structured_apply "
     "_sparse_semi_structured_apply_dense _sparse_semi_structured_tile _sparse_softmax "
     "_sparse_softmax_backward_data _sparse_sum _sparse_sum_backward _test_ambiguous_defaults "
     "_test_autograd_multiple_dispatch _test_autograd_multiple_dispatch_view _test_check_tensor "
     "_test_functorch_fallback _test_optional_filled_intlist _test_optional_floatlist "
     "_test_optional_intlist _test_parallel_materialize _test_serialization_subcmul "
     "_test_string_default _test_warn_in_autograd _thnn_differentiable_gru_cell_backward "
     "_thnn_differentiable_lstm_cell_backward _thnn_fused_gru_cell _thnn_fused_gru_cell_backward "
     "_thnn_fused_lstm_cell _thnn_fused_lstm_cell_backward _thnn_fused_lstm_cell_backward_impl "
     "_to_sparse _to_sparse_bsc _to_sparse_bsr _to_sparse_csc _to_sparse_csr "
     "_to_sparse_semi_structured _transform_bias_rescale_qkv _unpack_dual _use_cudnn_ctc_loss "
     "_use_cudnn_rnn_flatten_weight _use_miopen_ctc_loss _validate_compressed_sparse_indices "
     "_validate_sparse_bsc_tensor_args _validate_sparse_bsr_tensor_args "
     "_validate_sparse_compressed_tensor_args _validate_sparse_coo_tensor_args "
     "_validate_sparse_csc_tensor_args _validate_sparse_csr_tensor_args _version can_cast "
     "coalesce copy_sparse_to_sparse cudnn_is_acceptable embedding_sparse_backward fft_fftshift "
     "fft_ifftshift get_device get_gradients hash_tensor is_coalesced is_complex is_conj "
     "is_contiguous is_distributed is_floating_point is_inference is_leaf is_neg is_nonzero "
     "is_pinned is_same_size is_set_to is_signed is_vulkan_available lu_unpack output_nr "
     "promote_types record_stream requires_grad_ resize_as_sparse result_type retain_grad "
     "retains_grad sparse_bsc_tensor sparse_bsr_tensor sparse_compressed_tensor "
     "sparse_coo_tensor sparse_csc_tensor sparse_csr_tensor sparse_dim sparse_mask sparse_resize "
     "sparse_resize_and_clear sym_constrain_range sym_constrain_range_for_size sym_is_contiguous "
     "to_sparse to_sparse_bsc to_sparse_bsr to_sparse_csc to_sparse_csr"},
};

constexpr Row kPrimRows[] = {
    {elementwise, "add bitwise_and bitwise_or bitwise_xor eq fmax fmin maximum minimum mul ne",
     kCommutes},
    {conversion, "convert_element_type=cast device_put view_of_dtype"},
    {other, "fft_c2c fft_c2r fft_r2c svd", 0, no_formula},
    {reduction,
     "_low_memory_max_pool_offsets_to_indices _low_memory_max_pool_with_offsets=max_pool amax amin "
     "prepare_softmax_online prod sum var xor_sum"},
    {layout,
     "as_strided broadcast_in_dim clone=identity collapse collapse_view conj copy_strided copy_to "
     "inductor_force_stride_order reshape resize rev split_dim squeeze=reshape transpose "
     "view_of=identity"},
    {indexing, "_unsafe_index_put_ as_strided_scatter cat=concat"},
    {shape,
     "_make_token _sink_tokens empty empty_permuted empty_strided full full_like "
     "inductor_lookup_seed iota item "
     "maximum_value minimum_value scalar_tensor"},
    {shape,
     "inductor_rand_eager_offset inductor_rand_eager_offsets inductor_randint inductor_random "
     "inductor_seed "
     "inductor_seeds normal uniform",
     kRandom},
    {elementwise,
     "abs acos acosh asin asinh atan atan2 atanh bessel_i0 bessel_i0e bessel_i1 bessel_i1e "
     "bessel_j0 bessel_j1 bitwise_not cbrt ceil conj_physical cos cosh digamma div erf erf_inv "
     "erfc erfcx exp exp2 expm1 fill floor fma fmod frexp gcd ge gt hypot igamma igammac imag "
     "inductor_cvt_e8m0_rceil isfinite le lgamma log log10 log1p log2 lt ndtri neg nextafter pow "
     "real reciprocal remainder round rsqrt shift_left shift_right_arithmetic sign signbit sin "
     "sinh spherical_bessel_j0 sqrt sub tan tanh trunc where zeta"},
};

// Those of TorchScript and of lazy tensors too.
constexpr std::string_view kStructural =
    "accumulate allow_tf32 batch_first benchmark bias_sizes bidirectional chunks copy correction "
    "cudnn_enable cudnn_enabled descending deterministic device diagonal dim dim0 dim1 dim2 "
    "dim_order dims dims_other dims_self divisor_override downscale_factor dynamic_dims end_dim "
    "exponent group_name groups half_to_float has_biases implicit index input_dtype "
    "interpolation_mode keep_reduced_dimensions keepdim kernel_size length memory_format n_fft "
    "name NodeType non_blocking normalized_shape num_classes num_layers out_dtype output_mask "
    "output_size pad padding padding_idx pin_memory quant_max quant_min redefines reduce_op "
    "repeats ROOT rounding_mode scale_grad_by_freq sections shifts sparse split_size split_sizes "
    "stable start_dim step storage_offset stride train training transposed unbiased "
    "upscale_factor xla_shape";

}  // namespace
}  // namespace aten_table

constinit const Dialect kAten =
    torch_namespace("aten.", aten_table::kRows, aten_table::kStructural);
constinit const Dialect kPrims = torch_namespace("prims.", aten_table::kPrimRows);

}  // namespace irlens::dialects
