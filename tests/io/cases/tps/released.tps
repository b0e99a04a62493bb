LM=4
0.0 0.0
3e-07 1.0
4.0 4.0
0.0 2.0
ID=photo
COMMENT=closed contour, y runs downwards
LM=3
0.0 0.0
3.0 1.0
4.0 4.0
ID=arc
COMMENT=open contour
LM=3
-1.0 -1.0
200.0 0.0
0.0 300.0
ID=corner
LM3=2
-1.0 -1.0 -1.0
1.0 2.0 3.0
ID=solid
LM=2
1.0 2.0
3.0 4.0
ID=7
COMMENT=y runs downwards
