/* Its object code must have a multiplication of its own. */
float multiply_add(float a, float b, float c);

float multiply_add(float a, float b, float c)
{
    return a * b + c;
}
