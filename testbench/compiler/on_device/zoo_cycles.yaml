# The most cycles that each model of the zoo may take on npu-16k.
resnet18: 2246737
resnet18-int8: 183951
resnet34: 4532899
resnet34-int8: 351634
resnet50: 4973133
resnet50-int8: 445762
googlenet: 2343497
googlenet-int8: 274569
vgg8: 812403
vgg8-int8: 119006
mobilenetv2: 654087
mobilenetv2-int8: 94445
yolo11n: 4371802
yolo11n-int8: 666072
