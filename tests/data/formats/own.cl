kernel void scale(global float *out, global float *carried, global const float *common,
		  local float *work, float by)
{
	work[get_local_id(0)] = carried[get_global_id(0)] * by + *common + BIAS;
	out[get_global_id(0)] = work[get_local_id(0)];
}
